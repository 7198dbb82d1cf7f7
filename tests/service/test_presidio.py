"""Presidio's routes. The anonymizer's expected answers are those of Presidio 2.2.366."""

import hashlib
from base64 import urlsafe_b64decode

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

TEXT = (
    "😀 Maria Okafor (maria@bank.fr, SSN 536-90-4399) moved to Leeds, zip 90210, on 3 March 2021."
)
ZIP = {"supported_entity": "ZIP", "patterns": [{"regex": r"\b\d{5}\b", "score": 0.01}]}
PERSON, EMAIL, SSN = "Maria Okafor", "maria@bank.fr", "536-90-4399"


@pytest.fixture
def analyze(http):
    def post(text=TEXT, **fields):
        results = http.post("/analyze", json={"text": text, "language": "en", **fields}).json()
        return {text[each["start"] : each["end"]]: each["entity_type"] for each in results}

    return post


def test_entities_have_presidios_names_and_offsets(analyze):
    expected = {PERSON: "PERSON", EMAIL: "EMAIL_ADDRESS", SSN: "US_SSN"}
    assert analyze().items() >= expected.items()
    assert analyze(entities=["US_SSN", "DATE_TIME"]) == {SSN: "US_SSN", "3 March 2021": "DATE_TIME"}
    assert analyze(entities=["UK_NINO"]) == {}
    assert analyze("Tél. 06 12 34 56 78", language="fr") == {"06 12 34 56 78": "PHONE_NUMBER"}


def test_every_supported_entity_can_be_asked_for(http, analyze):
    supported = http.get("/supportedentities", params={"language": "en"}).json()
    assert {"PERSON", "LOCATION", "CREDIT_CARD", "IBAN_CODE", "SECRET"} <= set(supported)
    assert analyze(entities=supported)[PERSON] == "PERSON"


def test_each_field_has_its_effect(analyze):
    assert PERSON not in analyze(allow_list=[PERSON])
    assert PERSON in analyze(allow_list=["Maria"])
    assert (
        analyze(allow_list=["^MARIA"], allow_list_match="regex").keys().isdisjoint([PERSON, EMAIL])
    )
    assert analyze(score_threshold=1.1) == {}
    assert analyze("48213977") == {}
    assert analyze("48213977", context=["account", "number"]) == {"48213977": "US_BANK_NUMBER"}
    only_zip = {"entities": ["ZIP"], "score_threshold": 0.4}
    assert analyze(ad_hoc_recognizers=[ZIP], **only_zip) == {}
    assert analyze(ad_hoc_recognizers=[ZIP | {"context": ["zip"]}], **only_zip) == {"90210": "ZIP"}
    assert analyze(ad_hoc_recognizers=[ZIP], entities=["ZIP"], language="fr") == {"90210": "ZIP"}
    listed = {"supported_entity": "ZIP", "deny_list": ["leeds", "Lee"]}
    assert analyze(ad_hoc_recognizers=[listed], **only_zip) == {"Leeds": "ZIP"}


def test_the_fields_of_presidios_fullest_example(analyze):
    fields = {"return_decision_process": False, "trace": False, "score_threshold": 0.6}
    fields |= {"entities": ["US_DRIVER_LICENSE", "ZIP"], "ad_hoc_recognizers": [ZIP]}
    found = analyze("Her drivers license is KD581940 and the zip code is 90210", **fields)
    assert found == {"KD581940": "US_DRIVER_LICENSE"}


def test_a_list_of_texts_with_explanations(http):
    asked = {"language": "en", "return_decision_process": True, "correlation_id": "c-1"}
    answer = http.post("/analyze", json={"text": ["Ask Maria Okafor.", ""], **asked})
    [[found], []] = answer.json()
    assert found["analysis_explanation"] == {"recognizer": "person", "score": found["score"]}
    assert answer.headers["x-correlation-id"] == "c-1"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": ""}, "No text provided"),
        ({"language": ""}, "No language provided"),
        ({"language": "tlh"}, "language must be one of"),
        ({"entities": ["PERSON", "NRP"]}, "NRP cannot be found"),
        ({"allow_list": ["(a{400}){400}"], "allow_list_match": "regex"}, "too slow"),
        ({"ad_hoc_recognizers": [ZIP | {"supported_language": "de"}]}, "another language"),
        ({"trace": True}, "leave out trace"),
        ({"nlp_artifacts": {}}, "unknown field `nlp_artifacts`"),
        ({"allow_list": ["("], "allow_list_match": "regex"}, "not valid"),
        (
            {
                "text": "a" * 60 + "!",
                "ad_hoc_recognizers": [ZIP | {"patterns": [{"regex": "(a|aa)+$", "score": 1}]}],
            },
            "too slow",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused(http, fields, message):
    answer = http.post("/analyze", json={"text": TEXT, "language": "en", **fields})
    assert answer.status_code == 400
    assert message in answer.json()["error"]


def anonymize(http, *results, **operators):
    keys = "start", "end", "entity_type", "score"
    results = [dict(zip(keys, each, strict=True)) for each in results or [(4, 16, "PERSON", 0.8)]]
    body = {"text": "Ask Maria Okafor now", "analyzer_results": results, "anonymizers": operators}
    return http.post("/anonymize", json=body)


def test_what_analyze_finds_is_anonymized_as_litellm_asks(http):
    text = "Ask Maria Okafor at maria@bank.fr"
    results = http.post("/analyze", json={"text": text, "language": "en"}).json()
    answer = http.post("/anonymize", json={"text": text, "analyzer_results": results}).json()
    assert answer["text"] == "Ask <PERSON> at <EMAIL_ADDRESS>"
    assert [(item["start"], item["end"], item["operator"]) for item in answer["items"]] == [
        (16, 31, "replace"),
        (4, 12, "replace"),
    ]


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ({"type": "replace", "new_value": "X"}, "X"),
        ({"type": "redact"}, ""),
        ({"type": "keep"}, PERSON),
        (
            {"type": "mask", "masking_char": "*", "chars_to_mask": 4, "from_end": True},
            "Maria Ok****",
        ),
        ({"type": "mask", "masking_char": "*", "chars_to_mask": 99, "from_end": False}, "*" * 12),
        (
            {"type": "hash", "salt": "s" * 16},
            hashlib.sha256(b"Maria Okafor" + b"s" * 16).hexdigest(),
        ),
    ],
)
def test_operators(http, operator, expected):
    assert anonymize(http, DEFAULT=operator).json()["text"] == f"Ask {expected} now"


def test_an_encrypted_value_has_presidios_form(http):
    [item] = anonymize(http, PERSON={"type": "encrypt", "key": "k" * 16}).json()["items"]
    sealed = urlsafe_b64decode(item["text"])
    aes = Cipher(algorithms.AES(b"k" * 16), modes.CBC(sealed[:16]))
    assert aes.decryptor().update(sealed[16:]) == b"Maria Okafor\4\4\4\4"


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([(4, 9, "A", 0.5), (10, 16, "A", 0.5)], "Ask <A> now"),
        ([(4, 16, "A", 0.1), (10, 16, "B", 0.9)], "Ask <A> now"),
        ([(4, 16, "A", 0.1), (4, 16, "B", 0.9)], "Ask <B> now"),
        ([(4, 12, "A", 0.5), (10, 16, "B", 0.5)], "Ask <A><B> now"),
    ],
)
def test_overlaps(http, results, expected):
    assert anonymize(http, *results).json()["text"] == expected


def test_bad_parameters_are_unprocessable(http):
    assert anonymize(http, (4, 99, "PERSON", 1)).status_code == 422
    for operator in {"type": "custom"}, {"type": "encrypt", "key": "k"}, {"type": "mask"}:
        assert anonymize(http, DEFAULT=operator).status_code == 422
    many = [(at, at + 1, str(at), 1) for at in range(20)]
    huge = anonymize(http, *many, DEFAULT={"type": "replace", "new_value": "x" * 3_500_000})
    assert "larger than the limit" in huge.json()["error"]
    assert http.post("/anonymize", content=b"{").status_code == 400
