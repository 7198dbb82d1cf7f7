"""De-identify a chat on its way to a model, and restore the model's replies."""

from __future__ import annotations

import io
import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy, deepcopy
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeVar, cast, overload

from fairveil.detect.finder import Finder
from fairveil.detect.resolver import KnownValues, blanked, known_segment
from fairveil.errors import FairveilError
from fairveil.io.columns.labels import labelled
from fairveil.io.nested import Nested
from fairveil.keys import KEY_VARIABLE, Key
from fairveil.languages import AUTO
from fairveil.progress import ignore
from fairveil.replace.famous import spare_famous
from fairveil.replace.mentions import TITLE_REACH, Mention, read_mentions
from fairveil.replace.record import History, Marked
from fairveil.replace.replacements import StandInTable
from fairveil.replace.rewriter import Rewriter
from fairveil.replace.sampler import folded_words
from fairveil.replace.strategies import Strategy
from fairveil.run.messages import (
    PROSE,
    THINKING,
    changed,
    is_chunk,
    is_event,
    is_message,
    segments_of,
)
from fairveil.run.replies import CompletionStream, ReplyStream, restored_events
from fairveil.text.document import Document, Segment
from fairveil.text.encoded import View
from fairveil.text.spans import PERSON, Edit, Span
from fairveil.text.words import fold

Message = TypeVar("Message")

_MAGIC = b"fairveil conversation\n"
_VERSION = 2
_REVERSIBLE = (Strategy.PSEUDONYM, Strategy.LINKED)
# A message is read beside only so many earlier names, so that its cost does not grow with the chat.
_MOST_NAMESAKES, _LATEST_NAMES = 8, 3
# How far back a question may stand, and how much of a message's end may hold one.
_RECENT_MESSAGES, _RECENT_CHARACTERS = 4, 2000


@dataclass(slots=True)
class _State:
    """With `History` and the two tables, this is what `Conversation.save` stores."""

    salt: str | None = None
    """A digest of the first message with an identifier. It keeps conversations unlinked."""
    recent: list[str] = field(default_factory=list)
    signed: list[str] = field(default_factory=list)
    """The reasoning that came with replies. It holds stand-ins, and must go back unchanged."""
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
        self._lock = threading.RLock()
        self.hears_replies = True
        """If not, `restore` changes nothing, and the state depends on the messages alone."""
        # The texts of each message of the last list, and what they became.
        self._read: list[tuple[list[Segment], list[str]]] = []
        self._state, self._history = _State(), History()
        self._stand_ins, self._known_values = StandInTable(), KnownValues()
        self._names_by_word: dict[str, dict[str, None]] = defaultdict(dict)
        self._noted_words: dict[str, str] = {}
        self._turn = 0
        if state is not None:
            self._load(state)

    def deidentify(self, messages: Message) -> Message:
        """Return a copy of the next text or message, or of the chat so far, without identifiers.

        Messages are OpenAI's or Anthropic's. Those that began the last list too come out as they
        did then. A part that is no text, such as an image, raises `FairveilError`. Give it real
        text only: an earlier stand-in is taken for someone new.
        """
        with self._lock:
            is_list = isinstance(messages, list | tuple)
            listed: Any = messages if is_list else [messages]
            read = self._read if is_list else []
            # All are checked before any is remembered.
            for at, segments in enumerate([segments_of(message) for message in listed]):
                if at >= len(read) or read[at][0] != segments:
                    # A stand-in that equals a key would be restored in a tool's arguments.
                    self._history.words.update(folded_words(str(listed[at])))
                    read[at:] = [(segments, self._treat(segments))]
            texts = (text for _, outputs in read for text in outputs)
            return cast(Message, changed(messages, lambda _: next(texts)))

    @overload
    def restore(self, reply: Iterator[Message]) -> Iterator[Message]: ...
    @overload
    def restore(self, reply: Message) -> Message: ...
    def restore(self, reply: Any) -> Any:
        """Put the originals back into a text, a message or a completion, or into their chunks.

        A question in the reply labels the next message. Kinds under a strategy other than
        ``pseudonym`` or ``linked`` stay as they are. If all are, this raises `FairveilError`.
        """
        stream = self.stream()
        first = reply[0] if isinstance(reply, list | tuple) and reply else reply
        is_streamed = is_chunk(first) or is_event(first)
        if isinstance(reply, str | None) or (is_message(first) and not is_streamed):
            return changed(reply, self._restored, is_strict=False)
        if isinstance(reply, bytes) or is_message(reply) or not isinstance(reply, Iterable):
            raise FairveilError("A reply must be a string, a message or an iterable of chunks.")
        return self._restored_chunks(stream, iter(reply))

    @property
    def can_restore(self) -> bool:
        return any(map(self._is_reversible, self._rewriter.strategies))

    def stream(self) -> ReplyStream:
        """Start restoring one reply whose chunks you push, as from an asynchronous client."""
        if not self.can_restore:
            raise FairveilError(
                f"The strategy {self._rewriter.strategy_of('')} gives nobody a lasting "
                "stand-in, so a reply cannot be restored: use pseudonym or linked."
            )
        on_close = self._hear if self.hears_replies else ignore
        return ReplyStream(self._stand_ins, self._lock, on_close)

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
        history, state = contents["history"], contents["state"]
        if "last_message" in state:
            state["recent"] = [state.pop("last_message")]
        sets: dict[str, Any] = {name: set(history[name]) for name in ("words", "values")}
        self._state, self._history = _State(**state), History(**history | sets)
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
        return self._rewriter.strategy_of(kind) in _REVERSIBLE

    def _restored(self, segment: Segment) -> str:
        with self._lock:
            if segment.column == THINKING:
                return self._keep_signed(segment.text)
            restored = self.stream().close(segment.text)
            return self._state.sent.get(segment.text, restored)

    def _restored_chunks(self, texts: ReplyStream, chunks: Iterator[Any]) -> Iterator[Any]:
        completion, build = CompletionStream(self.stream), cast(Any, dict)
        for chunk in chunks:
            if is_event(chunk):
                yield from restored_events(chain([chunk], chunks), self.stream, self._keep_signed)
            elif is_chunk(chunk):
                # OpenAI's client builds its objects without validating them.
                build = getattr(chunk, "model_construct", dict)
                plain = deepcopy(chunk) if build is dict else chunk.model_dump(exclude_unset=True)
                yield from (build(**each) for each in completion.feed(plain))
            elif text := texts.feed(chunk):
                yield text
        yield from (build(**each) for each in completion.close())
        yield from filter(None, [texts.close() if texts.chunks else ""])

    def _keep_signed(self, thinking: str) -> str:
        with self._lock:
            self._state.signed += [thinking] * self.hears_replies
        return thinking

    def _hear(self, text: str) -> None:
        """No later stand-in may be a word of ``text``, and its question labels what follows."""
        self._history.words.update(folded_words(text))
        self._state.recent = [*self._state.recent, text[-_RECENT_CHARACTERS:]][-_RECENT_MESSAGES:]

    def _treat(self, given: list[Segment]) -> list[str]:
        """Return the new texts of one message."""
        state = self._state
        signed = {Segment(THINKING, text) for text in state.signed}
        unread = [Segment(THINKING, "") if each in signed else each for each in given]
        asked = [Segment(PROSE, text) for text in state.recent]
        nested = Nested(labelled([*asked, *unread])[len(asked) :])
        views = self._finder.decode(nested.segments)
        pairs = zip(nested.segments, views, strict=True)
        message = self._find([replace(segment, text=view.text) for segment, view in pairs])
        for text in (segment.text for segment in given if segment.column == PROSE):
            self._hear(text)
        every, lasting = (
            Document(given).texts(nested.source_edits(list(map(View.source_edits, views, edits))))
            for edits in self._rewrite(message)
        )
        state.sent.update(zip(every, lasting, strict=True))
        return every

    def _find(self, segments: list[Segment]) -> list[Marked]:
        """Find the identifiers beside those of earlier messages, then anything like a stand-in."""
        words = folded_words(text := "\n".join(segment.text for segment in segments))
        self._history.words.update(words)
        earlier = self._earlier_names([*words, *[word.removesuffix("s") for word in words]], 1)
        context = [known_segment(e.text[s.start : s.end], PERSON) for e in earlier for s in e.spans]
        context += self._known_values.context_for(text)
        found = self._finder.find([[*context, *segments]])[0][len(context) :]
        return [
            Marked(s.text, sorted(spans + self._stand_ins.find(blanked(s.text, spans))), s.role)
            for s, spans in zip(segments, found, strict=True)
        ]

    def _rewrite(self, message: list[Marked]) -> tuple[list[list[Edit]], list[list[Edit]]]:
        """Return the edits of each segment, and those of them that cannot be undone."""
        if not (first := next((marked for marked in message if marked.spans), None)):
            return [[] for _ in message], [[] for _ in message]
        mentions = read_mentions(message, self._rewriter.languages(message))
        words = [part.key for mention in mentions for part in mention.name.parts]
        record = [*self._earlier_names(words, _MOST_NAMESAKES), *message]
        record = spare_famous(record) if self._keep_famous else record
        salt = self._state.salt = self._state.salt or f"{self._key.draw(first.text):x}"
        edits = self._rewriter.rewrite(record, salt, history=self._history).edits[-len(message) :]
        message, lasting = record[-len(message) :], []
        self._remember_names(mentions, message)
        for marked, own in zip(message, edits, strict=True):
            self._remember_edits(marked, own)
            pairs = zip(marked.spans, own, strict=True)
            lasting.append([edit for span, edit in pairs if not self._is_reversible(span.kind)])
        return edits, lasting

    def _earlier_names(self, words: Iterable[str], per_word: int) -> list[Marked]:
        """Return the latest mentions, and those that share one of ``words``, oldest first."""
        mentions = self._state.mentions
        labels = set(islice(reversed(mentions), _LATEST_NAMES))
        for word in self._names_by_word.keys() & words:
            labels.update(islice(reversed(self._names_by_word[word]), per_word))
        excerpts = sorted([mentions[label] for label in labels], key=itemgetter(0))
        return [Marked(text, [Span(start, end)]) for _, text, start, end in excerpts]

    def _remember_names(self, mentions: list[Mention], record: list[Marked]) -> None:
        """``record`` lacks the spans of the famous."""
        ends = [{span.end for span in marked.spans} for marked in record]
        for mention in mentions:
            message = record[mention.segment]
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
            if end not in ends[mention.segment] and len(keys) > 1:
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
            strategy = self._rewriter.strategy_of(kind)
            if kind != PERSON:
                self._known_values.add(old, kind)
            if strategy is Strategy.LINKED:
                self._stand_ins.add_placeholder(new, old)
            elif strategy is Strategy.PSEUDONYM and kind != PERSON:
                self._stand_ins.add_value(new, old, kind)
            elif strategy is Strategy.PSEUDONYM and edit.start >= span.start:
                self._stand_ins.add_name(new, old)
