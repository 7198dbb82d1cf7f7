"""The options of the commands over datasets.

`Config` has all that decides the result, and `RunOptions` what concerns one run over files.
Libraries are imported late here, because ``--help`` reads this module.
"""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from fairveil.errors import FairveilError, require_extra
from fairveil.options import Count, Options, listed, option, suggestion
from fairveil.progress import OnProgress, ignore

if TYPE_CHECKING:
    from fairveil.detect.detectors import Choice
    from fairveil.detect.recognizers import Recognizer

# The headings of the help.
COLUMNS = "Input and columns"
FINDING = "What is found"
MODELS = "The detector"
REPLACING = "Stand-ins"
REPORTS = "Signing off"
SCALE = "Large jobs"

PHRASE_LISTS = ("allow", "deny")
"""Each takes phrases, and files of them as a `Path`. A manifest only counts them."""


def _columns(help: str, flag: str, group: str | None = COLUMNS) -> Any:
    return option((), help, flag=flag, metavar="COLUMN", group=group)


def _phrases(help: str) -> Any:
    return option((), f"{help}, one on each line.", metavar="FILE", group=FINDING)


@dataclass(frozen=True, kw_only=True)
class DetectConfig(Options):
    """What is found, and where. Once it is made, ``kinds`` and ``regions`` are spelled out."""

    columns: tuple[str, ...] = _columns("Scan only this column.", "--column", None)
    skip_columns: tuple[str, ...] = _columns("Leave this column alone.", "--skip-column")
    name_columns: tuple[str, ...] = _columns("Take this column's cells for names.", "--name-column")
    column_kinds: dict[str, str] = option(
        {},
        "Settle a column: a kind for all its cells, text, keep, or drop to empty it.",
        flag="--column-kind",
        metavar="COLUMN=KIND",
        group=COLUMNS,
    )
    group: str | None = option(
        None, "Treat rows with one value here as one conversation.", metavar="COLUMN", group=COLUMNS
    )
    remove_pictures: bool = option(
        False, "Remove pictures, with their faces and signatures, unread.", group=COLUMNS
    )
    kinds: tuple[str, ...] = option(
        ("default",),
        "What to find, separated by commas: default, all, or kinds such as person and email. The "
        "default leaves private IP addresses, url, handle, date, age, place, organisation "
        "and hospital.",
        metavar="LIST",
    )
    policy: str | None = option(
        None,
        "Start from the settings of a rule: safe-harbor, or a TOML file of your own.",
        metavar="NAME",
        group=REPORTS,
    )
    regions: tuple[str, ...] = option(
        (),
        "A country whose national phone numbers are found, such as FR.",
        flag="--region",
        metavar="CODE",
        group=FINDING,
    )
    patterns: dict[str, str] = option(
        {}, "A kind of your own.", flag="--pattern", metavar="KIND=REGEX", group=FINDING
    )
    allow: tuple[str, ...] = _phrases("Phrases that are not names")
    deny: tuple[str, ...] = _phrases("Phrases that are always names")
    keep: dict[str, str] = option(
        {}, "Values of a kind that stay, if they match whole.", metavar="KIND=REGEX", group=FINDING
    )
    corrections: Any = option(
        None, "Apply the corrections that a review page saved.", metavar="FILE", group=REPORTS
    )
    keep_famous: bool = option(
        False, "Leave the names and birth dates of famous people.", group=FINDING
    )
    locale: str = option(
        "auto",
        "The language of stand-ins, such as fr, or auto for each record's own. "
        "Under --scope dataset the default is en.",
        group=REPLACING,
    )
    detector: str = option(
        "balanced", "fast, balanced, thorough, a hub model or a folder.", group=MODELS
    )
    transformer: str | None = option(
        None, "The hub model or folder behind balanced and thorough.", group=MODELS
    )
    threshold: float | None = option(
        None, "The score, from 0 to 1, that makes a word a name. Lower finds more.", group=MODELS
    )
    device: str = option("cpu", "Where a transformer runs: cpu, cuda or mps.", group=MODELS)
    recognizers: "Sequence[Recognizer]" = ()

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        if (policy := given.get("policy")) is not None:
            settings = cls.own(_read_policy(str(policy)))
            given = overridden(settings, {k: v for k, v in given.items() if v is not None})
            # Other kinds add to the policy's, or the manifest would name a rule that was not met.
            given["kinds"] = [*settings.get("kinds", ()), *listed(given.get("kinds", "default"))]
        phrases = {
            name: [phrase for entry in listed(value) for phrase in _read_phrases(name, entry)]
            for name, value in given.items()
            if name in PHRASE_LISTS and value is not None
        }
        given = {**given, **phrases}
        if (path := given.get("corrections")) is not None and "corrections" in cls.keywords():
            from fairveil.run.corrections import read_corrections

            given = {name: value for name, value in given.items() if value is not None}
            given["corrections"] = corrections = read_corrections(path)
            given = overridden(corrections.as_options(), given)
        return super().parse(given)

    def __post_init__(self) -> None:
        from fairveil.kinds import KINDS, resolve_kinds, resolve_regions
        from fairveil.kinds.lists import UserPatterns
        from fairveil.kinds.online import PRIVATE_IPS
        from fairveil.languages import LOCALES

        if self.locale not in LOCALES:
            raise FairveilError(f"The locale must be one of {', '.join(LOCALES)}.")
        self._set("recognizers", tuple(listed(self.recognizers)))
        patterns = UserPatterns(self.patterns).kinds
        new = [kind for kind in self._recognized if kind not in KINDS and kind not in patterns]
        names_ip = {"ip", "all"} & {*",".join(self.kinds).lower().replace(",", " ").split()}
        self._set("kinds", resolve_kinds(self.kinds, [*patterns, *new]))
        UserPatterns(self.keep)
        if not {*self.kinds_sought} - {"person"} >= self.keep.keys() - {"ip"}:
            raise FairveilError("--keep takes a kind that is sought. For a person, use --allow.")
        self._set("keep", self.keep if names_ip else {"ip": PRIVATE_IPS, **self.keep})
        self._set("regions", resolve_regions(self.regions, self.locale))
        self.choice()
        choices = dict.fromkeys([*KINDS, *self.kinds, "text", "keep", "drop"])
        if not choices.keys() >= set(self.column_kinds.values()):
            raise FairveilError(f"A column's kind must be one of: {', '.join(choices)}.")

    @property
    def kinds_sought(self) -> tuple[str, ...]:
        """``kinds``, and the built-in ones that only the user's recognizers look for."""
        return tuple(dict.fromkeys([*self.kinds, *self._recognized]))

    def choice(self) -> "Choice":
        from fairveil.detect.detectors import Choice

        return Choice(self.detector, self.transformer, self.threshold, self.device)

    @property
    def _recognized(self) -> tuple[str, ...]:
        from fairveil.detect.recognizers import CheckedRecognizer

        checked = map(CheckedRecognizer, self.recognizers)
        return tuple(dict.fromkeys(kind for each in checked for kind in each.kinds))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


@dataclass(frozen=True, kw_only=True)
class Config(DetectConfig):
    """Also what takes an identifier's place."""

    strategy: tuple[str, ...] = option(
        ("pseudonym",),
        "What an identifier becomes: pseudonym (the default, one for each person), random "
        "(another for each mention), token (ENTNAME), numbered (ENTNAME1, for each mention), "
        "linked (one number for each person), generalize (a year, a band or a prefix), mask or "
        "remove. Also as1 to as6. "
        "KIND=STRATEGY sets one kind's.",
        metavar="STRATEGY",
    )
    scope: Literal["record", "file", "dataset"] | None = option(
        None,
        "How far a name keeps its stand-in: record, file or dataset. By default, a row of a "
        "table, or all of a file that is one document.",
        group=REPLACING,
    )
    gender: Literal["keep", "random"] = option(
        "keep", "A stand-in's gender: keep or random.", group=REPLACING
    )
    as_published: bool = option(
        False, "Follow the rules of Lothritz et al. (2023).", group=REPLACING
    )
    derived_stand_ins: bool = option(
        True,
        "With --no-, refuse the strategies that hash a value or show a part of it.",
        group=REPLACING,
    )
    span_columns: tuple[str, ...] = _columns("Offsets to move with the text.", "--span-column")
    key_file: str | None = option(
        None,
        "A secret of 16 bytes or more, as from openssl rand -hex 32. "
        "Else FAIRVEIL_KEY, else a random one.",
        metavar="FILE",
    )
    key: str | bytes | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        if given.get("as_published") and given.get("kinds") is None:
            given = {**given, "kinds": "person"}
        # People have stored these stand-ins, and the paper's are English.
        is_stored = str(given.get("scope")).strip().lower() == "dataset" or given.get(
            "as_published"
        )
        if is_stored and given.get("locale") is None:
            given = {**given, "locale": "en"}
        return super().parse(given)


@dataclass(frozen=True, kw_only=True)
class Placement(Options):
    """Where the work is done."""

    workers: int | None = option(
        None, "The number of processes, or 0 for one on each core. By default 1.", group=SCALE
    )
    engine: Literal["local", "ray"] = option(
        "local", "Where the workers run: local or ray.", group=SCALE
    )
    ray_address: str | None = option(
        None, "A Ray cluster to join, as HOST:PORT or auto. Else one is started.", group=SCALE
    )

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 0:
            raise FairveilError("--workers takes a number of processes, or 0 for one on each core.")
        if self.ray_address and self.engine != "ray":
            raise FairveilError("--ray-address goes with --engine ray.")
        if self.engine == "ray":
            require_extra("ray", "--engine ray", "ray")

    @property
    def is_in_process(self) -> bool:
        return self.engine == "local" and self.workers in (None, 1)


@dataclass(frozen=True, kw_only=True)
class RunOptions(Placement):
    format: str | None = option(
        None,
        "Such as csv, tsv, jsonl, json, parquet, text, xlsx, eml, mbox, vtt or srt. "
        "By default, guessed.",
        group=COLUMNS,
    )
    encoding: str | None = option(
        None, "That of text, such as shift_jis. By default, guessed.", metavar="NAME", group=COLUMNS
    )
    restart: bool = option(False, "Discard an unfinished run of this output.", group=SCALE)
    on_progress: OnProgress = ignore

    @property
    def reading(self) -> dict[str, Any]:
        return {"format": self.format, "encoding": self.encoding}

    @property
    def side_files(self) -> dict[str, Any]:
        """What is written beside the output, by its role: paths, URLs or open files."""
        return {}


@dataclass(frozen=True, kw_only=True)
class DeidentifyRunOptions(RunOptions):
    vault: Any = option(
        None, "Keep the originals here, encrypted, for fairveil restore.", metavar="PATH"
    )
    overwrite_vault: bool = option(False, "Replace a vault of other data.", group=REPORTS)
    review: Any = option(
        None, "Write an HTML page for checking the result.", metavar="FILE", group=REPORTS
    )
    review_minutes: Count = option(15, "How long the review takes to read.", group=REPORTS)
    quasi_identifiers: tuple[str, ...] = _columns(
        "Count the rows that such columns single out.", "--quasi-identifier", REPORTS
    )
    manifest: Any = option(
        None, "Write hashes, settings and counts as JSON.", metavar="FILE", group=REPORTS
    )

    @property
    def side_files(self) -> dict[str, Any]:
        return {"vault": self.vault, "manifest": self.manifest, "review": self.review}


def read_settings(path: Path) -> dict[str, Any]:
    """Return the options that a TOML file holds."""
    try:
        table = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise FairveilError(f"Cannot read {path} ({error.strerror}): check its path.") from None
    except ValueError as error:
        # The parser's own message can quote the file, and with it a deny list.
        place = str(error).rpartition("(at ")[2].rstrip(")") if "(at " in str(error) else "UTF-8"
        raise FairveilError(f"{path} is not valid TOML ({place}): mend it.") from None
    declared, settings = Config.declared() | RunOptions.declared(), {}
    declared["quasi_identifiers"] = DeidentifyRunOptions.declared()["quasi_identifiers"]
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in declared:
            cure = suggestion(name, declared)
            raise FairveilError(f"{path} has an unknown setting, {name!r}: {cure}")
        if name in PHRASE_LISTS and (not isinstance(value, list) or any(map(_is_file_name, value))):
            raise FairveilError(
                f"In {path}, {name} must be a list of phrases; a file takes --{name}."
            )
        settings[name] = declared[name].convert(value, f"In {path}, {name}")
    for name in settings.keys() & {"key_file", "corrections"}:
        settings[name] = path.parent / os.path.expanduser(str(settings[name]))  # noqa: PTH111
    return settings


def overridden(settings: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay options over a file's. Phrases and tables add up, and a strategy overrides its kind's."""
    merged = dict(settings)
    for name, value in given.items():
        if name in settings and name in (*PHRASE_LISTS, "recognizers"):
            value = [*settings[name], *listed(value)]
        elif name in settings and isinstance(value, Mapping):
            value = {**settings[name], **value}
        elif name in settings and name == "strategy":
            kinds = {entry.rpartition("=")[0] for entry in listed(value)}
            kept = [entry for entry in settings[name] if entry.rpartition("=")[0] not in kinds]
            value = [*kept, *listed(value)]
        merged[name] = value
    return merged


def _read_policy(name: str) -> dict[str, Any]:
    shipped = {path.stem: path for path in Path(__file__).with_name("policies").glob("*.toml")}
    if name not in shipped and not Path(name).is_file():
        raise FairveilError(f"The policy must be {', '.join(shipped)}, or a TOML file of settings.")
    return read_settings(shipped.get(name, Path(name)))


def _read_phrases(name: str, entry: object) -> Sequence[object]:
    """The path stays out of the messages: it may be a name, given in place of a file."""
    if _is_file_name(entry):
        raise FairveilError(f"{name} takes phrases; give a file as a pathlib.Path.")
    if not isinstance(entry, Path):
        return [entry]
    from fairveil.io.storage.lines import read_lines

    try:
        return read_lines(entry)
    except FairveilError:
        raise FairveilError(
            f"Cannot read the --{name} list: give a UTF-8 file with one phrase on each line."
        ) from None


def _is_file_name(entry: object) -> bool:
    """Taken for a phrase, a file's name would leave the names in that file in the output."""
    return isinstance(entry, str) and entry.endswith((".txt", ".csv"))
