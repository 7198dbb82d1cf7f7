"""Look for identifiers in text that is not rewritten: headings, keys and the names of files."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

from fairveil.detect.finder import Finder
from fairveil.io.registry import FORMATS
from fairveil.keys import Key
from fairveil.languages import language
from fairveil.run.steps import detect_chunk
from fairveil.text.document import Document, Segment
from fairveil.text.spans import PERSON, Span
from fairveil.text.words import fold

_JOINERS = re.compile(r"[_.+-]+")
_USUAL_WORDS = frozenset(
    """annot card coref corps dev eval iban lang libelle meta shard siren siret string uuid val
    brouillons corbeille envoyes janvier fevrier mars avril juin juillet aout janv fevr""".split()
)
# What follows any other dot may be a surname.
_EXTENSIONS = (*FORMATS, *"htm html ics log mbx md ndjson pq tab toml txt vcf xml yaml yml".split())
_EXTENSION = re.compile(rf"(?:\.(?:{'|'.join(_EXTENSIONS)}))?(?:\.gz)?$", re.IGNORECASE)
_LABELS_AT_ONCE = 5000


def are_suspect(labels: Sequence[str], finder: Finder) -> list[bool]:
    """Tell for each label whether it holds an identifier, as it is or with its words parted."""
    if not labels:
        return []
    records = [
        Document([Segment("label", text) for text in {label: 0, _JOINERS.sub(" ", label): 0}])
        for label in labels
    ]
    return [
        any(
            _is_likely(field.text, span)
            for field, spans in zip(record.segments, outcome.spans, strict=True)
            for span in spans
        )
        for record, outcome in zip(records, detect_chunk(records, finder), strict=True)
    ]


def _is_likely(label: str, span: Span) -> bool:
    """Out of context, the tagger leans towards a name for any abbreviation."""
    if span.kind != PERSON or span.score == 1:
        return True
    words = set(fold(_JOINERS.sub(" ", label[span.start : span.end])).split()) - _USUAL_WORDS
    look_up = language("en").look_up
    return any(len(word) > 3 or (span.score > 0.9 and look_up(word).role) for word in words)


def safe_paths(paths: Sequence[str], finder: Finder, key: Key) -> dict[str, str]:
    """Return a new path for each that holds an identifier, with keyed names for those parts."""
    stems = sorted({_EXTENSION.sub("", part, 1) for path in paths for part in path.split("/")})
    suspects: set[str] = set()
    for start in range(0, len(stems), _LABELS_AT_ONCE):
        some = stems[start : start + _LABELS_AT_ONCE]
        suspects.update(compress(some, are_suspect(some, finder)))

    def safe(part: str) -> str:
        if (stem := _EXTENSION.sub("", part, 1)) not in suspects:
            return part
        return key.derive("file", [stem]).secret[:10].hex() + part[len(stem) :]

    renamed = ((path, "/".join(map(safe, path.split("/")))) for path in paths)
    return {path: new for path, new in renamed if new != path}


def count_suspect(labels: Sequence[tuple[str, str]], finder: Finder) -> Counter[str]:
    """Count by place, given ``(place, text)``."""
    verdicts = are_suspect([text for _, text in labels], finder)
    return Counter(place for (place, _), found in zip(labels, verdicts, strict=True) if found)


def label_notices(counts: Mapping[str, int]) -> list[str]:
    return [
        f"{count:,} of the {place} may hold a name or another identifier. They are copied as "
        "they are: check them, and change them in the input."
        for place, count in counts.items()
    ]
