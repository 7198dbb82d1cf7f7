"""OpenAI's own client, through the proxy, to an upstream that says the last message again."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from benchmarks.serving import serving

TEXT = 'I am Maria Okafor, my "card" is 4111 1111 1111 1111 and my mail is maria.okafor@bank.fr'
PRIVATE = re.compile("maria|okafor|4111 1111|voss|48213977", re.IGNORECASE)
ASKED = [{"role": "user", "content": TEXT}]


def client_of(service, key="sk-one"):
    return openai.OpenAI(base_url=f"{service.url}/v1", api_key=key, max_retries=0)


@pytest.fixture(scope="module")
def client(service):
    return client_of(service)


def test_a_reply_and_its_tool_calls_are_restored(client, upstream):
    message = client.chat.completions.create(model="tools", messages=ASKED).choices[0].message
    assert message.content == f"You said: {TEXT}"
    assert json.loads(message.tool_calls[0].function.arguments) == {"note": f"Hi,\n{TEXT}"}
    [(path, headers, body)] = upstream.seen
    assert (path, headers["authorization"]) == ("/v1/chat/completions", "Bearer sk-one")
    assert body["messages"][0]["content"].startswith("I am ")
    assert not PRIVATE.search(str(upstream.seen))


def test_a_stream_is_restored_and_each_text_is_whole_before_the_next_begins(client, upstream):
    with client.chat.completions.stream(model="tools", messages=ASKED) as stream:
        done = [event for event in stream if event.type.endswith(".done")]
    assert done[0].content == f"You said: {TEXT}"
    arguments = [json.loads(event.arguments) for event in done[1:]]
    assert arguments == [{"note": f"Hi,\n{TEXT}"}, {"again": TEXT}]
    assert not PRIVATE.search(str(upstream.seen))


def test_every_field_that_can_hold_a_name_is_treated(client, upstream):
    who = {
        "type": "string",
        "description": "Such as Tom Voss",
        "enum": ["Tom Voss", "maria_okafor"],
    }
    kept = {"unit": {"enum": ["celsius", "fahrenheit"]}, "address": {"enum": ["home", "work"]}}
    samples = {
        "account_number": {"anyOf": [{"type": "integer", "default": 48213977}]},
        "last_name": {"examples": ["okafor"]},
        "shares": {"default": {"Tom Voss": 1}},
        "Maria Okafor": {"type": "number"},
    }
    schema = {"type": "object", "properties": {"who": who, **kept, **samples}, "required": ["who"]}
    arguments = json.dumps({"last_name": "Okafor", "account_number": 48213977, "limit": 5})
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": arguments}}
    client.chat.completions.create(
        model="echo",
        messages=[
            {"role": "system", "content": "You help Maria Okafor."},
            {"role": "user", "name": "tom_voss", "content": [{"type": "text", "text": TEXT}]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "user", "name": "user_48213977", "type": "redacted_thinking", "content": TEXT},
            {"role": "tool", "tool_call_id": "c", "content": '{"Maria Okafor": {"paid": true}}'},
        ],
        tools=[{"type": "function", "function": {"name": "find", "parameters": schema}}],
        tool_choice={"type": "function", "function": {"name": "find"}},
        prediction={"type": "content", "content": "Dear Maria Okafor"},
        stop=["Tom Voss:"],
        user="maria.okafor@bank.fr",
        metadata={"customer": "Maria Okafor", "plan": "gold"},
        temperature=0.5,
        extra_headers={"x-customer": "Maria Okafor"},
    )
    assert not PRIVATE.search(str(upstream.seen))
    body = upstream.seen[0][2]
    assert (body["temperature"], body["metadata"]["plan"]) == (0.5, "gold")
    assert kept.items() <= body["tools"][0]["function"]["parameters"]["properties"].items()
    sent = json.loads(body["messages"][2]["tool_calls"][0]["function"]["arguments"])
    assert (sent["limit"], type(sent["account_number"])) == (5, int)
    assert sent["last_name"] in body["messages"][0]["content"]
    assert re.fullmatch(r"\w+_\w+", body["messages"][1]["name"])


def test_earlier_messages_are_the_same_on_every_turn_and_on_every_instance(client, upstream):
    messages = []
    for text in TEXT, "What is your account number?", "48213977", "Tell Tom Voss that Maria left.":
        messages.append({"role": "user", "content": text})
        reply = client.chat.completions.create(model="tools", messages=messages)
        messages.append(reply.choices[0].message)
    sent = [body["messages"] for *_, body in upstream.seen]
    assert all(sent[-1][: len(each)] == each for each in sent)
    with serving("--upstream", upstream.url, "--detector", "fast") as other:
        client_of(other).chat.completions.create(model="tools", messages=messages[:-1])
    assert upstream.seen[-1][2]["messages"] == sent[-1]
    assert not PRIVATE.search(str(upstream.seen))


def test_a_caller_who_knows_anothers_stand_ins_does_not_get_the_originals(service, upstream):
    begun = [{"role": "system", "content": "You work for Ingrid Solheim."}]
    create = client_of(service).chat.completions.create
    create(model="echo", messages=begun)
    create(model="echo", messages=[*begun, *ASKED])
    stand_ins = upstream.seen[-1][2]["messages"][-1]["content"]
    for key in "sk-one", "sk-two":
        reply = client_of(service, key).chat.completions.create(
            model="echo", messages=[*begun, {"role": "user", "content": stand_ins}]
        )
        assert reply.choices[0].message.content == f"You said: {stand_ins}"
    assert not any("cookie" in map(str.lower, headers) for _, headers, _ in upstream.seen)


def test_requests_that_share_a_batch_get_what_each_gets_alone(client, upstream):
    def ask(number):
        text = f"Ask {['Maria Okafor', 'Tom Voss'][number % 2]} about ticket {number}."
        reply = client.chat.completions.create(
            model="echo", messages=[{"role": "user", "content": text}], user=str(number)
        )
        assert reply.choices[0].message.content == f"You said: {text}"

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(ask, range(32)))
    together = sorted(str(body) for *_, body in upstream.seen)
    upstream.seen.clear()
    client = client.with_options(api_key="sk-no-cache")
    list(map(ask, range(32)))
    assert sorted(str(body) for *_, body in upstream.seen) == together


def test_embeddings_and_models(client, upstream):
    assert client.embeddings.create(model="e", input=[TEXT, "Hello"]).data[0].embedding == [0.5]
    client.embeddings.create(model="e", input=TEXT)
    assert [model.id for model in client.models.list()] == ["echo"]
    assert upstream.seen[0][2]["input"] == [upstream.seen[1][2]["input"], "Hello"]
    assert not PRIVATE.search(str(upstream.seen))


def part(**fields):
    return {"messages": [{"role": "user", "content": [fields]}]}


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("responses", {"input": TEXT}, 404),
        ("chat/completions?who=Maria", {"messages": ASKED}, 400),
        ("chat/completions", {"messages": ASKED, "documents": [TEXT]}, 400),
        ("chat/completions", {"messages": ASKED, "temperature": TEXT}, 400),
        ("chat/completions", {"messages": ASKED, "tool_choice": {"note": TEXT}}, 400),
        ("chat/completions", {"messages": ASKED, "modalities": ["audio"]}, 400),
        ("chat/completions", {"messages": [{"role": TEXT, "content": "Hi"}]}, 400),
        ("chat/completions", {"messages": [{"role": "user", "data": "Maria"}]}, 400),
        ("chat/completions", {"messages": TEXT}, 400),
        ("chat/completions", {"input": TEXT}, 400),
        ("chat/completions", part(type="image_url", image_url={"url": "data:,Maria"}), 400),
        ("chat/completions", part(type="file", file={"file_id": "f1"}), 400),
        ("embeddings", {"input": [[9, 4, 7]]}, 400),
    ],
)
def test_what_cannot_be_treated_is_not_forwarded(http, upstream, route, body, status):
    answer = http.post(f"/v1/{route}", json={"model": "echo", **body})
    assert (answer.status_code, upstream.seen) == (status, [])
    assert not PRIVATE.search(answer.json()["error"]["message"])


@pytest.mark.parametrize("stream", [False, True])
def test_the_upstreams_error_passes_through(client, stream):
    with pytest.raises(openai.RateLimitError, match="Upstream says no") as raised:
        client.chat.completions.create(model="429", messages=ASKED, stream=stream)
    assert raised.value.response.headers["retry-after"] == "7"


@pytest.mark.parametrize("model", ["307", "garbage"])
def test_a_redirect_or_an_unreadable_reply_is_a_bad_gateway(client, upstream, model):
    with pytest.raises(openai.APIStatusError) as raised:
        client.chat.completions.create(model=model, messages=ASKED)
    assert (raised.value.status_code, len(upstream.seen)) == (502, 1)


def test_a_stream_that_breaks_off_is_an_error(client):
    with pytest.raises(openai.APIError, match="broke off"):
        list(client.chat.completions.create(model="broken", messages=ASKED, stream=True))


def test_a_caller_who_hangs_up_ends_its_stream_quietly(upstream):
    asked = {"messages": [{"role": "user", "content": "so it goes " * 5000}], "stream": True}
    with serving("--upstream", upstream.url, "--detector", "fast") as process:
        for _ in range(5):
            with client_of(process).chat.completions.create(model="echo", **asked) as stream:
                next(stream)
    assert process.log == f"Listening on {process.url}\n"
