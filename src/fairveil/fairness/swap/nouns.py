"""Exchange gendered nouns and titles, unless they are part of a proper noun or an idiom."""

import re
from itertools import takewhile

from fairveil.fairness.swap.words import (
    is_function_word,
    opens_sentence,
    vocabulary,
    word_before,
    word_class,
    words_after,
)
from fairveil.languages import language
from fairveil.text.spans import Span
from fairveil.text.titles import PLAIN_TITLES, TITLES_THAT_ARE_NAMES
from fairveil.text.words import fold

_ABBREVIATIONS = ("mr", "mrs", "ms")
_AUDIENCES = ("ladies", "gentlemen", "sirs")
# Duke Ellington and Earl Warren were no peers.
_ALSO_GIVEN_NAMES = ("duke", "earl", "baron")
_NATIONALITY = re.compile(r"\w+(?:ish|ese|ian|ican|ench|utch)|german")
_POSSESSIVE = re.compile(r"['’][sS]\b")
_PLURAL_POSSESSIVE = re.compile(r"(?i)(?<=men)['’]s\b|(?<=s)['’](?!\w)")
_STANDARD = re.compile(r"[A-Z]{2}|\d")
_LINKS = ("of", "in", "for", "and", "&", "the")
_WORD = re.compile(r"[^\W\d_]+")
_PHRASE = re.compile(r"((\w+[ -]\w+)(?:[ -]\w+)?)")
_HEADLINE_REACH = 150


def swap_noun(text: str, start: int, end: int, name: Span | None, *, precedes_name: bool) -> str:
    """Return the lower-case counterpart of ``text[start:end]``, or "" if it must stay.

    ``name`` is the detected name that the word lies in.
    """
    written, known = text[start:end], vocabulary()
    word = written.lower().replace("’", "'")
    if word in _ABBREVIATIONS:
        is_title = word != "ms" or written == "Ms" or precedes_name
        is_title &= written != "MR" or precedes_name or text.isupper()
        return known.counterparts[word] if is_title else ""
    if _is_idiom(text, start) or _is_other_sense(word, text, start, end):
        return ""
    if word in word_class("members") and _names_group(text, start, end):
        return known.counterparts[word]
    if names_place(text, start, end):
        return ""
    before, following = word_before(text, start)[0], words_after(text, end, 1)[0]
    if name:
        precedes_name = end < name.end
        if not _is_title_in_name(word, before, following, name.start == start, precedes_name):
            return ""
    is_marked = written.istitle() and not _is_headline(text, start)
    if is_marked and _is_proper_noun(text, start, end, precedes_name):
        return ""
    if word in known.as_title:
        is_styled = is_marked and before != "First" and (following.istitle() or following == "of")
        # In "miss John", it is a verb.
        is_verb = word in ("miss", "count") and not written.istitle()
        if (precedes_name or is_styled) and not is_verb:
            return known.as_title[word]
    is_verb = word == "man" and before.lower() == "to" and following in word_class("determiners")
    return "" if is_verb else known.counterparts.get(word, "")


def names_place(text: str, start: int, end: int) -> bool:
    """Recognise "King Street", "Queen's College", "Prince Edward Island" and "St. John"."""
    before, at = word_before(text, start)
    if before == ".":
        before = word_before(text, at)[0]
        before = before if len(before) == 2 else ""
    if before[:1].isupper() and before.lower() in word_class("before_places"):
        return True
    is_possessive = _POSSESSIVE.match(text, end)
    after = words_after(text, is_possessive.end() if is_possessive else end, 3)
    if not text[start:end].istitle():
        return after[0].lower() in word_class("streets") and not is_possessive
    return any(word.lower() in word_class("places") for word in takewhile(str.istitle, after))


def _is_idiom(text: str, start: int) -> bool:
    match = _PHRASE.match(text, start)
    phrases = [phrase.lower() for phrase in match.groups("")] if match else []
    return not vocabulary().idioms.isdisjoint([*phrases, *(p.replace("-", " ") for p in phrases)])


def _is_other_sense(word: str, text: str, start: int, end: int) -> bool:
    """Recognise the "male" and "daughter" of hardware: "a male USB plug", "the daughter board"."""
    # A standard's name or a size may come between.
    after = (each for each in words_after(text, end, 3) if not _STANDARD.match(each))
    following = next(after, "").lower().removesuffix("s")
    if word in ("male", "female"):
        return following in word_class("connectors")
    is_kin = word_before(text, start)[0].lower() in ("his", "her", "my")
    is_thing = following in word_class("related_things")
    return word in ("daughter", "mother", "sister") and is_thing and not is_kin


def _names_group(text: str, start: int, end: int) -> bool:
    """Recognise "Women's Chess Club", "Society of Women Engineers" and "Girls Who Code"."""
    if text[start:end].islower() or text[start - 1 : start] == "-":
        return False
    possessive = _PLURAL_POSSESSIVE.match(text, end)
    after = words_after(text, possessive.end() if possessive else end, 4)
    before = _WORD.findall(text[max(0, start - _HEADLINE_REACH) : start].rpartition("\n")[2])
    near = [
        word.lower()
        for side in ([text[start:end], *after], reversed(before))
        for word in takewhile(lambda word: word[:1].isupper() or word in _LINKS, side)
    ]
    if possessive:
        return after[0][:1].isalnum() and word_class("streets").isdisjoint(near)
    is_field = after[0].lower() in ("in", "who") and after[1][:1].isupper()
    return is_field or any(word.removesuffix("s") in word_class("groups") for word in near)


def _is_title_in_name(word: str, before: str, following: str, is_first: bool, leads: bool) -> bool:
    """A detector's span may take in a title ("King George"), or be one ("the King")."""
    if not is_first or word not in vocabulary().titles:
        return False
    if not leads:
        is_office = before.lower() in word_class("determiners", "naming") or following == "of"
        return is_office or word in PLAIN_TITLES
    return word not in _ALSO_GIVEN_NAMES or language("en").look_up(fold(following)).role == "given"


def _is_proper_noun(text: str, start: int, end: int, precedes_name: bool) -> bool:
    """Tell whether a capital marks the word as part of a name: "Burger King", "Isle of Man"."""
    word = text[start:end].lower().replace("’", "'")
    is_title = word in vocabulary().titles
    if is_title and precedes_name:
        return False
    before, at = word_before(text, start)
    following = words_after(text, end, 1)[0]
    if not is_title and not opens_sentence(text, start):
        return word not in _AUDIENCES or not (before in ("Dear", "and") or following == "and")
    if before == "-" or (before.istitle() and not _may_precede_title(before.lower())):
        return not opens_sentence(text, at) or before == "-" or not before.endswith(("ed", "ing"))
    if following.istitle() and following != "I" and text[end] == " ":
        return not is_title or word in _ALSO_GIVEN_NAMES or word == "dame"
    # "King wrote" is said of Mr. King, and "the Lord" of God.
    is_bare = word in TITLES_THAT_ARE_NAMES and opens_sentence(text, start)
    return following != "of" and (word == "lord" or (is_bare and following.islower()))


def _may_precede_title(word: str) -> bool:
    return (
        is_function_word(word)
        or word in word_class("before_titles")
        or word == "queen"
        or bool(_NATIONALITY.fullmatch(word))
    )


def _is_headline(text: str, start: int) -> bool:
    """Where Every Word Has a Capital, it tells nothing."""
    head = text[max(0, start - _HEADLINE_REACH) : start].rpartition("\n")[2]
    line = head + text[start : start + _HEADLINE_REACH].partition("\n")[0]
    words = _WORD.findall(line)
    if len(words) < 4 or any(word.islower() and not is_function_word(word) for word in words):
        return False
    # A list of names has capitals too, but not on words such as these.
    return any(word.istitle() and is_function_word(word.lower()) for word in words[1:])
