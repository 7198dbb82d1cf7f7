"""Exchange pronouns. "Her" and "his" each have two counterparts, and their context decides."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from fairveil.fairness.swap.words import is_function_word, word_before, word_class, words_after

_PLAIN = {
    "he": "she",
    "she": "he",
    "him": "her",
    "hers": "his",
    "himself": "herself",
    "herself": "himself",
}
PRONOUNS = frozenset((*_PLAIN, "her", "his"))
_JOINERS = ("or", "and", "/", "&")
_LOOK_AHEAD = 7


def swap_pronoun(text: str, start: int, end: int) -> str:
    """Return the lower-case counterpart of the pronoun at ``text[start:end]``."""
    pronoun = text[start:end].lower()
    if pronoun in _PLAIN:
        return _PLAIN[pronoun]
    written = words_after(text, end, _LOOK_AHEAD)
    after = [word.lower() for word in written]
    if pronoun == "his":
        # A capital begins a name or a title, whatever the word: "his US visa".
        is_name = written[0][:1].isupper() and written[0] != "I" and text[start:end] == "his"
        is_alone = _stands_alone(after) or _ends_double_genitive(text, start, after)
        return "hers" if is_alone and not is_name else "her"
    before = word_before(text, start)[0].lower()
    is_opening = text[start:end] == "Her" and after[0][:1].isalnum()
    # "Her and his mother" is more often two people.
    if is_opening or (after[0] != "and" and _shares_noun(after, "his")):
        return "his"
    return "him" if _is_object(before, after, written) else "his"


def _ends_phrase(word: str) -> bool:
    stem = word.replace("’", "'").removesuffix("n't").partition("'")[0]
    return not word[:1].isalnum() or is_function_word(stem)


def _is_adverb(word: str) -> bool:
    is_derived = word.endswith("ly") and word not in word_class("nouns_in_ly")
    return is_derived or word in word_class("degrees")


def _shares_noun(after: Sequence[str], *partners: str) -> bool:
    """Tell "his or her book" from "the book is his or hers"."""
    return after[0] in _JOINERS and after[1] in partners and not _ends_phrase(after[2])


def _stands_alone(after: Sequence[str]) -> bool:
    """Tell whether "his" has no noun, as in "a friend of his"."""
    if _shares_noun(after, "her", "their", "my", "your", "our"):
        return False
    if after[0] in _JOINERS and any(word.endswith(("'s", "’s")) for word in after[1:4]):
        return False
    if after[0] in ("may", "forward", "off", "inside", "outside", "near", "down", "above", "away"):
        return _ends_phrase(after[1]) or after[1] in word_class("verbs")
    return _ends_phrase(next(dropwhile(word_class("degrees").__contains__, after), ""))


def _ends_double_genitive(text: str, start: int, after: Sequence[str]) -> bool:
    """Tell "a friend of his called me" from "a friend of his mother"."""
    before, at = word_before(text, start)
    if before.lower() != "of":
        return False
    word, following = [*dropwhile(_is_adverb, after), "", ""][:2]
    is_participle = word.endswith("ed") and word not in word_class("nouns_in_ed")
    if word_before(text, at)[0].lower().removesuffix("s") not in word_class("owned"):
        return False
    has_no_noun = _ends_phrase(following) or following in word_class("times", "directions", "when")
    return word in word_class("finite_verbs") or (is_participle and has_no_noun)


def _is_object(before: str, after: Sequence[str], written: Sequence[str]) -> bool:
    """Tell whether "her" is an object, where a man would be "him"."""
    first, second = after[:2]
    if first == "may":
        return not second.isdigit()
    if first in ("near", "inside", "outside") and written[1].islower():
        return _ends_phrase(second)
    if _ends_phrase(first) or (first, second) == ("one", "of"):
        return True
    if first == "own" or not before[:1].isalpha():
        return False
    phrase = list(takewhile(lambda word: not _ends_phrase(word), after))
    stop = after[len(phrase)] if len(phrase) < len(after) else ""
    if _is_adverbial(before, phrase, stop) or _is_complement(before, phrase, stop):
        return True
    if before in word_class("naming"):
        is_name = all(word.istitle() for word in written[: len(phrase)])
        if is_name or first in word_class("posts"):
            return True
    return _is_second_object(before, phrase, stop)


def _is_adverbial(before: str, phrase: Sequence[str], stop: str) -> bool:
    """Recognise "thanked her warmly", "took her home" and "met her two years later"."""
    first = phrase[0]
    follows_preposition = before in word_class("prepositions")
    if all(map(_is_adverb, phrase)):
        # "Her lovely and clever friend" goes on to a noun.
        return not (follows_preposition and stop in (",", "and", "or") and first.endswith("ly"))
    if first == "past":
        return phrase[1][0].isdigit() if len(phrase) > 1 else stop in word_class("determiners")
    if first in word_class("ordinals") and len(phrase) == 1:
        return before in word_class("placing") or before.startswith(("ask", "tell", "told"))
    if first == "back":
        return not follows_preposition and before not in word_class("hurting", "determiners")
    if first in word_class("directions"):
        return before in word_class("moving") and len(phrase) == 1
    if len(phrase) > 1 and phrase[1] in word_class("times"):
        if first in ("last", "next"):
            is_one = len(phrase) == 2 and not phrase[1].endswith("s")
            return is_one and before != "in" and stop not in ("of", "in", "at", "as", "on")
        if first in word_class("numbers") or first.isdigit():
            return phrase[1] == "times" or stop == "ago" or phrase[-1] in ("later", "earlier")
        return first == "every"
    return False


def _is_complement(before: str, phrase: Sequence[str], stop: str) -> bool:
    """Recognise "let her go", "had her arrested" and "made her very happy"."""
    head, *rest = dropwhile(_is_adverb, phrase) if not _is_adverb(phrase[-1]) else phrase
    if before in word_class("causing", "letting") and head in word_class("verbs"):
        return True
    has_object = not rest and stop in word_class("determiners")
    if before in word_class("letting") and (has_object or head in word_class("verbs_or_nouns")):
        return True
    takes_complement = before in word_class("causing", "letting", "finding", "naming")
    if not all(map(_is_adverb, rest)) or (stop in (",", "and", "but") and not takes_complement):
        return False
    if head.endswith("ing"):
        return before in word_class("finding", "letting") or has_object
    is_participle = head.endswith("ed") and head not in word_class("nouns_in_ed")
    is_adjective = takes_complement and head.endswith(("ous", "ful", "less", "able", "ible"))
    return is_participle or is_adjective or head in word_class("predicates")


def _is_second_object(before: str, phrase: Sequence[str], stop: str) -> bool:
    """Tell "gave her advice" from "gave her book to Ann"."""
    if before not in word_class("giving", "mostly_giving"):
        return False
    first = phrase[0]
    is_amount = first in word_class("numbers") or first in ("more", "much", "little", "less")
    if is_amount or first.replace(",", "").isdigit():
        return stop != "to"
    if not word_class("gifts").isdisjoint((first, phrase[-1])):
        return True
    is_own = first.endswith(("'s", "’s")) or not word_class("own_things").isdisjoint(phrase)
    return before in word_class("mostly_giving") and stop != "to" and not is_own
