"""Conversations in the APIs' own messages, and replies that a model has put in other forms."""

import copy
import datetime
import json
import re

import pytest
from anthropic.types import Message, RawContentBlockDeltaEvent
from openai.types.chat import ChatCompletionChunk, ChatCompletionMessage

import fairveil

KEY = "a key for the tests of messages"


def conversation(state=None, **options):
    return fairveil.Deidentifier(detector="fast", key=KEY, **options).conversation(state)


def told(template, value, **options):
    """Return a chat that has been sent ``value``, and its stand-in."""
    chat = conversation(**options)
    before, after = template.split("{}")
    new = chat.deidentify(before + value + after).removeprefix(before).removesuffix(after)
    assert new != value
    return chat, new


def restored(chat, reply):
    """Restore a reply, and check that its chunks give the same however it is cut."""
    whole = chat.restore(reply)
    for chunks in [list(reply), *([reply[:at], None, reply[at:]] for at in range(len(reply)))]:
        assert "".join(chat.restore(chunks)) == whole
    return whole


def test_anthropics_messages_keep_their_schema():
    given = {"last_name": "Ashgrove", "dob": "1975-08-21", "limit": 5}
    result = [{"type": "text", "text": "Ms. Ashgrove owes 12 euros."}]
    messages = [
        {"role": "user", "content": "I am Helen Ashgrove."},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "toolu_01Maria", "name": "ada", "input": given}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "toolu_01Maria", "content": result}],
        },
    ]
    chat, before = conversation(), copy.deepcopy(messages)
    safe = chat.deidentify(messages)
    assert messages == before
    assert not re.search("Helen|Ashgrove|1975-08-21", str(safe))
    call = safe[1]["content"][0]
    assert (call["id"], call["name"], call["input"]["limit"]) == ("toolu_01Maria", "ada", 5)
    assert safe[0]["content"].endswith(f" {call['input']['last_name']}.")
    assert chat.restore(safe) == messages


def test_a_clients_objects_stay_objects_and_signed_reasoning_goes_back_unchanged():
    chat, name = told("I am {}.", "Maria Okafor")
    blocks = [
        {"type": "thinking", "thinking": f"The user is {name}.", "signature": "c2ln+/=="},
        {"type": "text", "text": f"Hello {name}."},
        {"type": "tool_use", "id": "t1", "name": "greet", "input": {"who": name}},
    ]
    reply = chat.restore(Message.model_construct(role="assistant", content=blocks))
    assert (reply.content[1].text, reply.content[2].input) == (
        "Hello Maria Okafor.",
        {"who": "Maria Okafor"},
    )
    [again] = conversation(chat.save()).deidentify(
        [{"role": "assistant", "content": reply.content}]
    )
    assert [block.model_dump(exclude_unset=True) for block in again["content"]] == blocks
    # Reasoning from elsewhere is real text.
    other = {"type": "thinking", "thinking": "She is Maria Okafor.", "signature": "c2ln"}
    assert chat.deidentify({"content": [other]})["content"][0]["thinking"] == f"She is {name}."


def test_openais_message_and_chunks_are_restored():
    chat, name = told("I am {}.", "Maria Okafor")
    message = chat.restore(ChatCompletionMessage(role="assistant", content=f"Hi {name}"))
    assert message.model_dump(exclude_unset=True) == {
        "role": "assistant",
        "content": "Hi Maria Okafor",
    }
    chunks = (
        ChatCompletionChunk.model_construct(choices=[{"index": 0, "delta": {"content": piece}}])
        for piece in [None, *f"Hi {name}"]
    )
    pieces = [chunk.choices[0].delta.content or "" for chunk in chat.restore(chunks)]
    assert "".join(pieces) == "Hi Maria Okafor"
    assert chat.restore(None) is None


def test_the_chat_so_far_begins_as_it_did_and_an_edited_one_is_read_again():
    chat, texts = conversation(), ["55013907", "What is your account number?", "55013907"]
    messages = [{"role": "user", "content": text} for text in texts]
    safe = chat.deidentify(messages)
    assert safe[:2] == messages[:2]
    assert safe[2] != messages[2]
    assert chat.deidentify([*messages, {"role": "user", "content": "Thanks"}])[:3] == safe
    edited = [messages[0], {"role": "user", "content": "I am Maria Okafor."}]
    assert re.fullmatch(r"I am (?!Maria)\w+ \w+\.", chat.deidentify(edited)[1]["content"])


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": "https://example.com/maria.png"}},
        {"type": "image", "source": {"type": "base64", "data": "AAAA"}},
        {"type": "text", "text": "Hi", "author": "Maria"},
    ],
)
def test_a_part_that_is_no_text_is_refused(part):
    with pytest.raises(fairveil.FairveilError, match="cannot be de-identified"):
        conversation().deidentify([{"role": "user", "content": [part]}])


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize(
    ("template", "value", "options"),
    [
        ("Write to {} today.", "Cormac Whitfield", {}),
        ("Меня зовут {}.", "Иван Петров", {"locale": "ru"}),
        ("Ship it to {}\nThanks.", "Flat 3, 19 Heron Road\nBristol BS5 0LT", {}),
        (
            "Ship it to {}\nThanks.",
            "Flat 3, 19 Heron Road\nBristol BS5 0LT",
            {"strategy": "linked"},
        ),
        ("Use {} now", 'K"7\\x-19', {"strategy": "linked", "patterns": {"code": r"K\S+19"}}),
    ],
)
def test_json_stays_valid(template, value, options, ensure_ascii):
    chat, new = told(template, value, **options)

    def reply(text):
        return {"body": f'Hello,\n{text}, "you"\\\n\tFor:\t{text}', "to": [text]}

    assert json.loads(restored(chat, json.dumps(reply(new), ensure_ascii=ensure_ascii))) == reply(
        value
    )


def test_an_escape_outside_json_is_read_but_a_path_is_not_taken_for_one():
    state = (chat := conversation()).deidentify(
        " ".join(f"Dr. Okafor{c} rang." for c in "abdefgiklmu")
    )
    names = re.findall(r"Dr\. (\w+)", state)
    name = next(name for name in names if name[0] in "NRT")
    old = chat.restore(name)
    assert (
        restored(chat, rf"print('Hi\n{name}') C:\{name.lower()}")
        == rf"print('Hi\n{old}') C:\{old.lower()}"
    )


def test_a_number_that_json_cannot_spell_becomes_a_string():
    chat, new = told("My account number is {}.", "04471234")
    assert json.loads(restored(chat, f'{{"account": {new}, "n": 1}}')) == {
        "account": "04471234",
        "n": 1,
    }


@pytest.mark.parametrize(
    "form",
    [
        "{:%Y-%m-%d}",
        "{:%B} {0.day}, {0.year}",
        "{:%d/%m/%Y}",
        "{:%m/%d/%y}",
        "{:%d.%m.%Y}",
        "{0.day} {0:%b}",
        "{0:%B %Y}",
    ],
)
@pytest.mark.parametrize("written", ["%d %B %Y", "%Y-%m-%d"])
def test_a_date_is_restored_in_another_form(form, written):
    old, form = datetime.date(1987, 3, 14), form.replace("{:", "{0:")
    chat, new = told("I was born on {}.", f"{old:{written}}")
    new = datetime.datetime.strptime(new, written)
    reply = "Born {}, seen 30 June 2020."
    assert restored(chat, reply.format(form.format(new))) == reply.format(form.format(old))


def test_a_date_is_restored_with_its_ordinal_and_in_another_language():
    chat, new = told("I was born on {}.", "1987-03-22")
    year, month, day = map(int, new.split("-"))
    months = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
    assert restored(chat, f"le {day} {months.split()[month - 1]} {year}") == "le 22 mars 1987"
    name = f"{datetime.date(year, month, day):%B}"
    assert restored(chat, f"the {day}th of {name} {year}") == "the 22nd of March 1987"


@pytest.mark.parametrize("form", ["+1{}{}{}", "{}-{}-{}", "+1 ({}) {} {} 24 hours", "tel:{}.{}.{}"])
def test_a_phone_number_is_restored_in_another_layout(form):
    chat, new = told("My phone number is {} at home.", "(503) 274-8140")
    assert restored(chat, form.format(*re.findall(r"\d+", new))) == form.format(503, 274, 8140)


def test_a_national_form_and_an_iban_in_groups_are_restored():
    chat, new = told("Ring {} please.", "+44 7911 306482")
    assert restored(chat, "0" + new[4:].replace(" ", "")) == "07911306482"
    chat, new = told("Pay {} please.", "GB82WEST12345698765432")
    assert restored(chat, " ".join(re.findall(".{1,4}", new))) == "GB82 WEST 1234 5698 7654 32"


@pytest.mark.parametrize("strategy", ["pseudonym", "linked", "token", "remove", "mask"])
def test_a_tools_arguments_are_read_by_their_keys_and_stay_json(strategy):
    given = {"last_name": "Hope", "ssn": 536904399, "cmd": 'PASSWORD="Fennel!7731"\nmake', "n": 5}
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": "f", "arguments": json.dumps(given)},
    }
    chat = conversation(strategy=strategy)
    [safe] = chat.deidentify([{"role": "assistant", "content": None, "tool_calls": [call]}])
    sent = json.loads(safe["tool_calls"][0]["function"]["arguments"])
    assert (list(sent), sent["n"], sent["cmd"][-6:]) == (list(given), 5, '"\nmake')
    assert not re.search("Hope|536904399|Fennel", str(sent))
    if strategy == "pseudonym":
        assert json.loads(chat.restore(json.dumps(sent, indent=1))) == given


@pytest.mark.parametrize("build", [dict, RawContentBlockDeltaEvent])
def test_anthropics_events_are_restored(build):
    chat, name = told("I am {}.", "Maria Okafor")
    blocks = [
        ("thinking_delta", "thinking", f"She is {name}"),
        ("text_delta", "text", f"Hi {name}"),
        ("input_json_delta", "partial_json", json.dumps({"to": name})),
    ]
    events = [{"type": "message_start"}]
    for at, (kind, key, text) in enumerate(blocks):
        deltas = ({"type": kind, key: letter} for letter in text)
        events += [build(type="content_block_delta", index=at, delta=each) for each in deltas]
        events.append({"type": "content_block_stop", "index": at})
    texts, current = [], ""
    for event in map(dict, chat.restore(iter(events))):
        if event["type"] == "content_block_stop":
            texts, current = [*texts, current], ""
        elif "delta" in event:
            current += dict(event["delta"])[blocks[event["index"]][1]]
    assert texts == [f"She is {name}", "Hi Maria Okafor", '{"to": "Maria Okafor"}']
    signed = {"content": [{"type": "thinking", "thinking": texts[0], "signature": "c2ln"}]}
    assert chat.deidentify(signed) == signed


@pytest.mark.parametrize(
    "choices", [5, [5], "ab", [{"delta": 5}], [{"delta": {"tool_calls": [5]}}]]
)
def test_a_malformed_completion_is_refused(choices):
    for reply in ({"choices": choices}, [{"choices": choices}]):
        with pytest.raises(fairveil.FairveilError, match="must be"):
            list(conversation().restore(reply))


def test_a_secret_with_a_quote_is_restored_in_json_inside_json():
    chat, new = told("Use {} now", old := 'K"7\\x-19', patterns={"code": r"K\S+19"})

    def reply(text):
        return json.dumps({"arguments": json.dumps({"password": text})})

    assert restored(chat, reply(new)) == reply(old)
