import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairveil
from fairveil import FairveilError
from fairveil.languages import language

KEY = "a key for the tests of conversations"
CARD = "4111 1111 1111 1111"
SAVED = Path(__file__).with_name("conversation-v1.bin")


def deidentifier(**options):
    return fairveil.Deidentifier(**{"detector": "fast", "key": KEY} | options)


def introduced(name="Maria Okafor", **options):
    """Return a chat that has met ``name``, and the words of her stand-in."""
    chat = deidentifier(deny=[name], **options).conversation()
    words = chat.deidentify(f"{name}?").removesuffix("?").split()
    assert set(words).isdisjoint(name.split())
    return chat, *words


def in_chunks(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def test_stand_ins_stay_the_same_as_the_chat_grows():
    chat, given, surname = introduced()
    for filler in "Tom Voss", "Ingrid Solheim", "Ken Ito", "Ana Ruiz", "Paul Lund":
        chat.deidentify(f"My name is {filler}.")
    assert chat.deidentify("Ms. Okafor is out.") == f"Ms. {surname} is out."
    assert chat.deidentify("ask maria") == f"ask {given.lower()}"
    assert chat.deidentify("Signed, M. Okafor") == f"Signed, {given[0]}. {surname}"
    assert chat.deidentify("maria.okafor@bank.fr").startswith(f"{given}.{surname}@".lower())


def test_linked_numbers_go_on_from_message_to_message():
    chat = deidentifier(strategy="linked").conversation()
    assert chat.deidentify("I am Maria Okafor.") == "I am ENTNAME1."
    assert chat.deidentify("Tom Voss rang, at tom@bank.fr") == "ENTNAME2 rang, at ENTEMAIL1"
    assert chat.deidentify("Tell Tom that Maria is out.") == "Tell ENTNAME2 that ENTNAME1 is out."
    assert (
        chat.restore("ENTNAME1's, ENTEMAIL1, ENTNAME12") == "Maria Okafor's, tom@bank.fr, ENTNAME12"
    )


@pytest.mark.parametrize("hear", ["deidentify", "restore"])
def test_a_question_labels_the_next_message_and_the_answer_is_remembered(hear):
    chat = deidentifier().conversation()
    assert chat.deidentify("55013907") == "55013907"
    getattr(chat, hear)("What is your account number?")
    number = chat.deidentify("48213977")
    assert re.fullmatch(r"(?!48213977)\d{8}", number)
    chat.deidentify("Thanks.")
    assert chat.deidentify("As I said, 48213977.") == f"As I said, {number}."


def test_a_known_login_keeps_its_stand_in_without_its_cue():
    chat = deidentifier().conversation()
    login = chat.deidentify("My username is Annika123").split()[-1]
    assert "Annika" not in login
    assert chat.deidentify("Ask Annika123 about it") == f"Ask {login} about it"


def test_a_later_namesake_of_a_stand_in_gets_another():
    chat, given, surname = introduced()
    for text in f"My friend {given} {surname} rang.", f"the {surname.lower()} pipeline":
        output = chat.deidentify(text)
        assert not re.search(rf"(?i)\b({given}|{surname})\b", output)
        assert chat.restore(f"{output} {given} {surname}") == f"{text} Maria Okafor"


def test_no_stand_in_is_a_word_of_an_earlier_message_or_reply():
    chat = deidentifier().conversation()
    surnames = language("en").pool("family")
    chat.restore(" ".join(surnames[10:]))
    assert chat.deidentify("Ask Dr. Okafor").split()[-1] not in surnames[10:]


def test_relatives_never_share_an_initial():
    for number in range(20):
        chat = deidentifier(key=f"{KEY} {number}").conversation()
        names = "Maria Okafor", "Tom Okafor", "M. Okafor", "T. Okafor", "K. Okafor", "P. Okafor"
        assert len({chat.deidentify(f"Ask {name}.") for name in names}) == len(names)


def test_values_never_share_a_stand_in_even_when_their_range_runs_out():
    chat = deidentifier(kinds="ip").conversation()
    messages = [" ".join(f"84.112.{row}.{n}" for n in range(1, 101)) for row in range(8)]
    outputs = " ".join(map(chat.deidentify, messages))
    assert len(set(outputs.split())) == 800
    assert chat.restore(outputs) == " ".join(messages)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Dear {0} {1},", "Dear Maria McKay,"),
        ("{1}, {0}: {0}'s and {1}’s", "McKay, Maria: Maria's and McKay’s"),
        ("{2} {3}!", "MARIA MCKAY!"),
        ("{4}_{5}.txt", "maria_mckay.txt"),
        ("{0[0]}. {1} and the {1}s", "M. McKay and the McKays"),
        ("**{0}\n{1}**", "**Maria\nMcKay**"),
        ("请问{0}在吗", "请问Maria在吗"),
        ("{4}85, {0}12345.", "maria85, {0}12345."),
        ("x{0} {1}x", "x{0} {1}x"),
    ],
)
def test_a_reply_is_restored_whole_or_in_chunks(reply, expected):
    chat, *words = introduced("Maria McKay")
    words += [*map(str.upper, words), *map(str.lower, words)]
    reply, expected = reply.format(*words), expected.format(*words)
    assert chat.restore(reply) == expected
    for size in range(1, 8):
        assert "".join(chat.restore(in_chunks(reply, size))) == expected


def test_a_stream_holds_back_only_what_may_be_a_stand_in():
    chat, given, surname = introduced()
    stream = chat.stream()
    assert stream.feed(f"Good morning, {given[:2]}") == "Good morning, "
    assert stream.feed(f"{given[2:]} {surname}, how are") == "Maria Okafor, how "
    assert stream.close() == "are"


def test_a_number_is_restored_in_another_layout_and_in_part():
    chat = deidentifier().conversation()
    new = chat.deidentify(f"Card {CARD}").removeprefix("Card ")
    reply = f"{new.replace(' ', '')}, ending in {new[-4:]}, not 0.{new[-4:]}"
    assert chat.restore(reply) == f"4111111111111111, ending in 1111, not 0.{new[-4:]}"


def test_russian_and_chinese_names_are_restored_in_the_replys_own_forms():
    chat, _, surname = introduced("Иван Петров", locale="auto")
    assert chat.restore(f"Письмо {surname}у и {surname}ой") == "Письмо Петрову и Петровой"
    assert chat.deidentify("Я говорил с Петровым") == f"Я говорил с {surname}ым"
    chat, name = introduced("王小明", locale="auto")
    assert chat.restore(f"{name[0]}先生，{name[1:]}，{name[0]}") == f"王先生，小明，{name[0]}"


def test_famous_people_stay_from_message_to_message():
    chat = deidentifier(keep_famous=True).conversation()
    for text in "Who was Albert Einstein?", "Where did Einstein live?":
        assert chat.deidentify(text) == text
    assert "Okafor" not in chat.deidentify("I am Maria Okafor.")


@pytest.mark.parametrize("strategy", ["token", "numbered", "remove", "random", "mask"])
def test_a_strategy_that_cannot_be_undone_says_so(strategy):
    chat = deidentifier(strategy=strategy).conversation()
    output = chat.deidentify("I am Maria Okafor.")
    assert "Okafor" not in output
    with pytest.raises(FairveilError, match="use pseudonym or linked"):
        chat.restore(output)


def test_a_kind_that_cannot_be_undone_stays():
    chat = deidentifier(strategy=["pseudonym", "card=token"]).conversation()
    output = chat.deidentify(f"Maria Okafor paid with {CARD}")
    assert chat.restore(output) == "Maria Okafor paid with ENTCARD"


def test_a_message_must_be_text():
    chat = deidentifier().conversation()
    for call in chat.deidentify, chat.restore, chat.stream().feed:
        with pytest.raises(FairveilError, match="must be a string"):
            call(b"Maria")


def test_a_loaded_conversation_goes_on_as_the_saved_one_does():
    chat, _, surname = introduced()
    chat.deidentify(f"Card {CARD}. What is your account number?")
    saved = chat.save()
    assert not re.search(f"(?i)okafor|{surname}|4111".encode(), saved)
    loaded = deidentifier(deny=["Maria Okafor"]).conversation(saved)
    for text in "48213977", "M. Okafor met Tom Voss", CARD.replace(" ", ""), f"Dr. {surname}":
        assert loaded.deidentify(text) == chat.deidentify(text) != text
    assert loaded.restore(f"Dear {surname}") == "Dear Okafor"


def test_a_conversation_of_version_1_opens():
    chat = deidentifier().conversation(SAVED.read_bytes())
    assert chat.restore("Dear Ms. Linton") == "Dear Ms. Okafor"
    assert chat.deidentify(f"Maria's card is {CARD}") == "Kati's card is 4000 0091 6567 1069"


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"key": "another key, of enough bytes"}, bytes, "does not open"),
        ({}, lambda saved: saved[:-1], "does not open"),
        ({}, lambda saved: saved[:22], "does not open"),
        ({}, lambda saved: saved.replace(b"\n\1", b"\n\3", 1), "upgrade fairveil"),
        ({}, lambda saved: b"{}", "no saved conversation"),
        ({"strategy": "linked"}, bytes, "with strategy='pseudonym'"),
        ({"key": None}, bytes, "a key that you keep"),
    ],
)
def test_a_state_that_cannot_be_loaded_says_why(options, change, message, monkeypatch):
    monkeypatch.delenv("FAIRVEIL_KEY", raising=False)
    with pytest.raises(FairveilError, match=message):
        deidentifier(**options).conversation(change(SAVED.read_bytes()))


def test_threads_share_one_set_of_stand_ins():
    chat = deidentifier().conversation()
    texts = [f"Dr. {name} rang." for name in ("Okafor", "Voss", "Solheim", "Achebe")] * 20
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(chat.deidentify, texts))
        restored = list(pool.map(chat.restore, [f"> {output}" for output in outputs]))
    assert len(set(outputs)) == 4
    assert restored == [f"> {text}" for text in texts]


NAMES = ["Maria Okafor", "TOM VOSS", "ingrid", "Mr. Okafor", "Joost van der Meulen", "Zoé McKay"]
VALUES = [CARD, "maria.okafor@bank.fr", "+44 20 7946 0123", "born on 12 March 1985"]
PLAIN = ["the bill", "will pay", "42", "0.5", "Thanks", "naïve", "我们", "a_b"]
GAPS = [", and ", ". Ask ", "'s file; ", "\nor "]


def texts(words):
    pieces = st.tuples(st.sampled_from(words), st.sampled_from(GAPS)).map("".join)
    return st.lists(pieces, min_size=1, max_size=4).map("".join)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(texts(NAMES + VALUES + PLAIN), max_size=4), texts(PLAIN), st.integers(1, 9))
def test_a_conversations_output_restores_to_its_input(messages, plain, size):
    chat = deidentifier().conversation()
    outputs = [chat.deidentify(message) for message in messages]
    assert not re.search("Okafor|4111 1111", "".join(outputs))
    assert list(map(chat.restore, outputs)) == messages
    # Joined and cut anew, the outputs are a text that the conversation has never seen.
    assert "".join(chat.restore(in_chunks("".join(outputs), size))) == "".join(messages)
    assert chat.restore(plain) == "".join(chat.restore(in_chunks(plain, size))) == plain


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*NAMES, *VALUES, *GAPS, "Zoe", "&amp;"]) | st.text(), max_size=8),
    st.sampled_from(["pseudonym", "linked"]),
    st.sampled_from(["en", "fr", "auto"]),
)
def test_any_message_comes_back(pieces, strategy, locale):
    chat = deidentifier(strategy=strategy, locale=locale).conversation()
    for message in *pieces, " ".join(pieces), "".join(pieces):
        assert chat.restore(chat.deidentify(message)) == message
