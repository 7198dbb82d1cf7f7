"""Tokens in each service's format, built here so that no literal looks like a live key."""

from random import Random
from string import ascii_letters, ascii_uppercase, digits

import pytest

from fairveil import Deidentifier

ALNUM, HEX = ascii_letters + digits, digits + "abcdef"
# Each has literal parts, and pairs of an alphabet and a length.
FORMATS = {
    "Hugging Face": ["hf_", (ascii_letters, 34)],
    "GitLab": ["glpat-", (ALNUM + "-_", 20)],
    "GitLab, routable": ["glpat-", (ALNUM + "-_", 40), ".01.", (digits + "abcxyz", 9)],
    "Docker Hub": ["dckr_pat_", (ALNUM + "-_", 27)],
    "Google OAuth": ["GOCSPX-", (ALNUM + "-_", 28)],
    "Google API": ["AIza", (ALNUM + "-_", 35)],
    "AWS": ["AKIA", (ascii_uppercase + "234567", 16)],
    "GitHub": ["ghp_", (ALNUM, 36)],
    "npm": ["npm_", (ALNUM, 36)],
    "Stripe": ["sk_live_", (ALNUM, 24)],
    "Slack bot": ["xoxb-1", (digits, 11), "-", (digits, 13), "-", (ALNUM, 24)],
    "Slack client": ["xoxc-1", *[(digits, 12), "-"] * 3, (HEX, 64)],
    "xAI": ["xai-", (ALNUM, 80)],
    "Notion": ["ntn_", (digits, 11), (ALNUM, 35)],
    "Notion, older": ["secret_", (ALNUM, 43)],
    "Telegram": ["1", (digits, 9), ":AA", (ALNUM + "-_", 33)],
    "Twilio": ["SK", (HEX, 31), (digits, 1)],
}


@pytest.fixture(scope="module")
def hide():
    return Deidentifier(kinds="secret", strategy="token")


def build(parts, random, *, has_digits=True):
    def draw(alphabet, length):
        letters = alphabet if has_digits else [c for c in alphabet if c not in digits] or alphabet
        return "".join(random.choices(letters, k=length))

    return "".join(part if isinstance(part, str) else draw(*part) for part in parts)


@pytest.mark.parametrize("has_digits", [True, False])
@pytest.mark.parametrize("service", FORMATS)
def test_a_token_goes_whole_without_a_label(hide, service, has_digits):
    tokens = [build(FORMATS[service], Random(seed), has_digits=has_digits) for seed in range(30)]
    assert {*hide([f"I pasted {token}, sorry." for token in tokens])} == {
        "I pasted ENTSECRET, sorry."
    }


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "https://a.blob.core.windows.net/c?sp=r&sv=2021-06-08&sr=c&sig={}&spr=https",
            [(ALNUM, 19), "%2F", (ALNUM, 12), "%2B", (ALNUM, 10), "%3D"],
        ),
        ("AccountName=a;AccountKey={};EndpointSuffix=x", [(ALNUM + "+/", 86), "=="]),
        ("GET https://api.telegram.org/bot{}/getMe", FORMATS["Telegram"]),
    ],
)
def test_a_token_goes_from_a_link_or_a_connection_string(hide, text, parts):
    assert hide(text.format(build(parts, Random(0)))) == text.format("ENTSECRET")


def test_identifiers_that_begin_like_tokens_stay(hide):
    text = "hf_hub_download_with_progress secret_key_base_for_production sk-learn-model-selection"
    assert hide(text) == text
