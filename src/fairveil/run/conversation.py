"""De-identify a chat on its way to a model, and restore the model's replies."""

from __future__ import annotations

import io
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import asdict, dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any, overload

from fairveil.detect.finder import Finder
from fairveil.detect.resolver import KnownValues, blanked, known_segment
from fairveil.errors import FairveilError
from fairveil.io.columns.labels import labelled
from fairveil.keys import KEY_VARIABLE, Key
from fairveil.languages import AUTO
from fairveil.replace.famous import spare_famous
from fairveil.replace.mentions import TITLE_REACH, Mention, read_mentions
from fairveil.replace.record import History, Marked
from fairveil.replace.replacements import StandInTable
from fairveil.replace.rewriter import Rewriter
from fairveil.replace.sampler import folded_words
from fairveil.replace.strategies import Strategy
from fairveil.text.document import Segment
from fairveil.text.spans import PERSON, Edit, Span, apply_edits
from fairveil.text.words import fold

_MAGIC = b"fairveil conversation\n"
_VERSION = 1
_REVERSIBLE = (Strategy.PSEUDONYM, Strategy.LINKED)
# A message is read beside only so many earlier names, so that its cost does not grow with the chat.
_MOST_NAMESAKES, _LATEST_NAMES = 8, 3


@dataclass(slots=True)
class _State:
    """With `History` and the two tables, this is what `Conversation.save` stores."""

    salt: str | None = None
    """A digest of the first message with an identifier. It keeps conversations unlinked."""
    last_message: str = ""
    sent: dict[str, str] = field(default_factory=dict)
    """What each output restores to. Two spellings of one name can only be told apart by this."""
    mentions: dict[str, tuple[int, str, int, int]] = field(default_factory=dict)
    """For each way of naming someone, its last turn, an excerpt, and the name's place in that."""


class Conversation:
    """One chat, in which each person and value keeps one stand-in. Threads may share it.

    `Deidentifier.conversation` makes one.
    """

    def __init__(
        self,
        finder: Finder,
        rewriter: Rewriter,
        key: Key,
        *,
        keep_famous: bool = False,
        state: bytes | None = None,
    ) -> None:
        self._finder, self._rewriter, self._keep_famous = finder, rewriter, keep_famous
        self._key = key.derive("conversation")
        self._options = rewriter.settings | {
            "locale": rewriter.locale,
            "as_published": rewriter.as_published,
        }
        self._lock = threading.Lock()
        self._state, self._history = _State(), History()
        self._stand_ins, self._known_values = StandInTable(), KnownValues()
        self._names_by_word: dict[str, dict[str, None]] = defaultdict(dict)
        self._noted_words: dict[str, str] = {}
        self._turn = 0
        if state is not None:
            self._load(state)

    def deidentify(self, text: str) -> str:
        """Return the next message with its identifiers replaced.

        Give it real text only: an earlier stand-in in ``text`` is taken for someone new.
        """
        _checked(text)
        with self._lock:
            [view] = self._finder.decode([self._labelled(text)])
            message = self._find(view.text)
            people = [message.only((PERSON,))]
            mentions = read_mentions(people, self._rewriter.languages(people))
            words = [part.key for mention in mentions for part in mention.name.parts]
            earlier = self._earlier_names(words, _MOST_NAMESAKES) if message.spans else []
            treated = (
                spare_famous([*earlier, message]) if self._keep_famous else [*earlier, message]
            )
            state = self._state
            if state.salt is None and message.spans:
                state.salt = f"{self._key.draw(view.text):x}"
            self._hear(view.text)
            edits = self._rewriter.rewrite(treated, state.salt, history=self._history).edits[-1]
            self._remember_names(mentions, treated[-1])
            self._remember_edits(treated[-1], edits)

            output = apply_edits(text, view.source_edits(edits))
            pairs = zip(treated[-1].spans, edits, strict=True)
            lasting = [edit for span, edit in pairs if not self._is_reversible(span.kind)]
            state.sent[output] = apply_edits(text, view.source_edits(lasting)) if lasting else text
            return output

    @overload
    def restore(self, reply: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def restore(self, reply: Iterable[str]) -> Iterator[str]: ...
    def restore(self, reply: str | Iterable[str]) -> str | Iterator[str]:
        """Put the originals back into a text, or into its chunks as they arrive.

        A question in the reply labels the next message. Kinds under a strategy other than
        ``pseudonym`` or ``linked`` stay as they are. If all are, this raises `FairveilError`.
        """
        stream = self.stream()
        if isinstance(reply, Iterable) and not isinstance(reply, str | bytes):
            return _restored_chunks(stream, reply)
        _checked(reply)
        with self._lock:
            self._hear(reply)
            if reply in self._state.sent:
                return self._state.sent[reply]
            return self._stand_ins.replace(reply)[0]

    def stream(self) -> ReplyStream:
        """Start restoring one reply whose chunks you push, as from an asynchronous client."""
        if not any(map(self._is_reversible, ["", *self._rewriter.strategies.by_kind])):
            raise FairveilError(
                f"The strategy {self._rewriter.strategies.default} gives nobody a lasting "
                "stand-in, so a reply cannot be restored: use pseudonym or linked."
            )
        return ReplyStream(self._stand_ins, self._lock, self._hear)

    def save(self) -> bytes:
        """Return the state, encrypted under the key, for `Deidentifier.conversation` to load."""
        from fairveil.replace.vault.sealing import Sealer

        self._require_kept_key()
        with self._lock:
            contents = {
                "options": self._options,
                "state": asdict(self._state),
                "history": asdict(self._history),
                "stand_ins": self._stand_ins.entries,
                "known_values": {v: ("", kind) for v, kind in self._known_values.kinds.items()},
            }
            plain = json.dumps(contents, default=sorted).encode()
        sealed = io.BytesIO()
        sealer = Sealer(sealed, self._key)
        sealer.write(plain)
        sealer.close()
        return _MAGIC + bytes([_VERSION]) + sealed.getvalue()

    def _load(self, saved: bytes) -> None:
        from fairveil.replace.vault.sealing import Unsealer

        if not isinstance(saved, bytes | bytearray) or not saved.startswith(_MAGIC):
            raise FairveilError("That is no saved conversation: give the bytes that save returned.")
        self._require_kept_key()
        sealed = io.BytesIO(saved[len(_MAGIC) :])
        if sealed.read(1) > bytes([_VERSION]):
            raise FairveilError("A later fairveil saved this conversation: upgrade fairveil.")
        try:
            contents = json.loads(Unsealer(sealed, self._key).readall())
        except FairveilError:
            raise FairveilError(
                "The key does not open this conversation, or its bytes have been altered: "
                "give the key that it was saved with, and an intact copy."
            ) from None
        if self._rewriter.locale == AUTO:
            # A conversation keeps the locale that it began in.
            self._rewriter = copy(self._rewriter)
            self._rewriter.locale = self._options["locale"] = contents["options"]["locale"]
        if other := [f"{k}={v!r}" for k, v in contents["options"].items() if self._options[k] != v]:
            raise FairveilError(f"Load this conversation as it was begun, with {', '.join(other)}.")
        history = contents["history"]
        sets: dict[str, Any] = {name: set(history[name]) for name in ("words", "values")}
        self._state, self._history = _State(**contents["state"]), History(**history | sets)
        for phrase, entry in contents["stand_ins"].items():
            self._stand_ins.add(phrase, *entry)
        for value, (_, kind) in contents["known_values"].items():
            self._known_values.add(value, kind)
        for label, (turn, *_) in self._state.mentions.items():
            self._index(label)
            self._turn = turn
        self._noted_words = dict(self._history.originals)

    def _require_kept_key(self) -> None:
        if self._key.is_random:
            raise FairveilError(
                "A saved conversation needs a key that you keep: "
                f"give key or key_file, or set {KEY_VARIABLE}."
            )

    def _is_reversible(self, kind: str) -> bool:
        return self._rewriter.strategies.of(kind) in _REVERSIBLE

    def _hear(self, text: str) -> None:
        """No later stand-in may be a word of ``text``, and its question labels the next message."""
        self._history.words.update(folded_words(text))
        self._state.last_message = text

    def _labelled(self, text: str) -> Segment:
        return labelled([Segment("text", self._state.last_message), Segment("text", text)])[-1]

    def _find(self, text: str) -> Marked:
        """Find the identifiers beside those of earlier messages, then anything like a stand-in."""
        message, words = self._labelled(text), folded_words(text)
        earlier = self._earlier_names([*words, *[word.removesuffix("s") for word in words]], 1)
        names = [known_segment(e.text[e.spans[0].start : e.spans[0].end], PERSON) for e in earlier]
        spans = self._finder.find([[*names, *self._known_values.context_for(text), message]])[0][-1]
        spans = sorted(spans + self._stand_ins.find(blanked(text, spans)))
        return Marked(text, spans, message.role)

    def _earlier_names(self, words: Iterable[str], per_word: int) -> list[Marked]:
        """Return the latest mentions, and those that share one of ``words``, oldest first."""
        mentions = self._state.mentions
        labels = set(islice(reversed(mentions), _LATEST_NAMES))
        for word in self._names_by_word.keys() & words:
            labels.update(islice(reversed(self._names_by_word[word]), per_word))
        excerpts = sorted([mentions[label] for label in labels], key=itemgetter(0))
        return [Marked(text, [Span(start, end)]) for _, text, start, end in excerpts]

    def _remember_names(self, mentions: list[Mention], message: Marked) -> None:
        """``message`` lacks the spans of the famous."""
        ends = {span.end for span in message.spans}
        for mention in mentions:
            keys = [part.key for part in mention.name.parts]
            label = " ".join([*keys, f"({mention.name.suffix},{mention.salutation.gender})"])
            start, end = mention.start, mention.end
            first = max(0, start - TITLE_REACH)
            self._turn += 1
            self._state.mentions.pop(label, None)
            excerpt = message.text[first : end + 2]
            self._state.mentions[label] = self._turn, excerpt, start - first, end - first
            self._index(label)
            # Albert Einstein stays himself in a reply, although Albert may be a stand-in.
            if end not in ends and len(keys) > 1:
                self._stand_ins.add(message.text[start:end], message.text[start:end], "")

    def _index(self, label: str) -> None:
        for word in label.split()[:-1]:
            self._names_by_word[word].pop(label, None)
            self._names_by_word[word][label] = None

    def _remember_edits(self, message: Marked, edits: list[Edit]) -> None:
        for new, old in sorted(self._history.originals.items() - self._noted_words.items()):
            self._noted_words[new] = old
            self._stand_ins.add_name_word(new, old)
            # The recognizers look for repeats of a name, but not in all of its cases.
            if len(old) > 1 and not fold(old).isascii():
                self._known_values.add(old, PERSON)
        for span, edit in zip(message.spans, edits, strict=True):
            kind, old, new = span.kind, message.text[edit.start : edit.end], edit.replacement
            strategy = self._rewriter.strategies.of(kind)
            if kind != PERSON:
                self._known_values.add(old, kind)
            if strategy is Strategy.LINKED:
                self._stand_ins.add_placeholder(new, old)
            elif strategy is Strategy.PSEUDONYM and kind != PERSON:
                self._stand_ins.add_value(new, old, kind)
            elif strategy is Strategy.PSEUDONYM and edit.start >= span.start:
                self._stand_ins.add_name(new, old)


class ReplyStream:
    """Restores one reply. It holds back only the text that may be the start of a stand-in."""

    def __init__(
        self, stand_ins: StandInTable, lock: threading.Lock, on_close: Callable[[str], None]
    ) -> None:
        self._stand_ins, self._lock, self._on_close = stand_ins, lock, on_close
        self._chunks: list[str] = []
        self._held = ""

    def feed(self, chunk: str) -> str:
        """Return the restored text that ``chunk`` settles, which may be empty."""
        self._chunks.append(_checked(chunk))
        with self._lock:
            settled, self._held = self._stand_ins.replace(self._held + chunk, is_final=False)
        return settled

    def close(self) -> str:
        """Return the rest of the reply."""
        held, self._held = self._held, ""
        with self._lock:
            self._on_close("".join(self._chunks))
            return self._stand_ins.replace(held)[0]


def _restored_chunks(stream: ReplyStream, chunks: Iterable[str]) -> Iterator[str]:
    yield from filter(None, map(stream.feed, chunks))
    yield from filter(None, [stream.close()])


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise FairveilError(f"A message must be a string, not {type(text).__name__}.")
    return text
