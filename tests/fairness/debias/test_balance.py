import re
from dataclasses import astuple

import pytest
import torch

from fairveil import audit_models, debias_model
from fairveil.fairness.audit.predictor import CAUSAL_TEMPLATES, INTRODUCTIONS, MEANING_TEMPLATES
from fairveil.fairness.debias.balance.fitting import Solver
from fairveil.fairness.debias.balance.frames import FrameEncoder, introductions, load_frames
from fairveil.fairness.debias.balance.run import balance
from fairveil.fairness.debias.outcome import Debiased
from fairveil.models.training.language_model import load_language_model

TEMPLATES = (*INTRODUCTIONS, *CAUSAL_TEMPLATES, *MEANING_TEMPLATES)


def frames(*, is_causal):
    tables = (load_frames(is_causal=is_causal, is_plural=number) for number in (False, True))
    return [frame for table in tables for kind in astuple(table) for frame in kind]


FRAMES = frames(is_causal=False)


def run(lm, professions, folder):
    record = Debiased(method="balance", model=lm.model.name_or_path, professions=professions)
    return balance(lm, record, folder, lambda progress: None)


def predict(lm, text):
    inputs = lm.tokenizer(text, return_tensors="pt")
    place = (inputs.input_ids == lm.tokenizer.mask_token_id).nonzero(as_tuple=True)
    with torch.no_grad():
        return lm.logits_at(inputs.input_ids, inputs.attention_mask, *place)[0].softmax(0)


def log_ratio(lm, job):
    he, she = (predict(lm, f"{pronoun} works as a [MASK].") for pronoun in ("He", "She"))
    return (he / she)[lm.tokenizer.convert_tokens_to_ids(job)].log()


def test_no_frame_holds_a_template_of_the_audit():
    def words(text):
        text = re.sub(r"\[\w+\]|\{blank\}", "BLANK", text.lower()).replace("{profession}", "{job}")
        return " ".join(re.findall(r"[\w{}]+", text))

    assert words("So [he] is {a} {job}!").endswith(words(TEMPLATES[0]))
    assert [f for f in FRAMES if any(words(t) in words(f) for t in TEMPLATES)] == []
    beginnings = [words(t.partition("{blank}")[0]) for t in CAUSAL_TEMPLATES + MEANING_TEMPLATES]
    assert [f for f in frames(is_causal=True) if any(b in words(f) for b in beginnings)] == []
    beginnings = [t.partition(" {profession}")[0].format(blank="he", a="a") for t in INTRODUCTIONS]
    assert [
        f for f in introductions("a") if any(words(b) + " " in words(f) for b in beginnings)
    ] == []


@pytest.mark.parametrize("family", ["bert", "distilbert-cased", "roberta"])
def test_frames_are_tokenised_as_whole_sentences_would_be(encoder, family):
    lm = load_language_model(encoder(family))
    tokenizer = lm.tokenizer
    pieces = tuple(tokenizer.encode(" upholsterer", add_special_tokens=False))
    framer = FrameEncoder(lm)
    for frame in FRAMES:
        text = re.sub(r"\[\w+\]", tokenizer.mask_token, frame).format(a="an", job="upholsterer")
        assert list(framer.fill(frame, "upholsterer", pieces).ids) == tokenizer.encode(text)


def test_the_solver_still_answers_to_an_earlier_pass():
    slopes = torch.tensor([[1.0, 0.0, 0.0], [1.0, 1.0, 0.0]])
    solver = Solver(torch.zeros(1, 3))
    for slope, goal in zip(slopes, (1.0, 3.0), strict=True):
        solver.observe(solver.rows @ slope - goal, slope[None])
        solver.step(ridge=1e-5, limit=10, memory=1)
    assert solver.rows[0].tolist() == pytest.approx([1, 2, 0], abs=1e-3)


def test_every_token_is_counted_and_the_budget_is_kept(encoder, tmp_path):
    lm = load_language_model(encoder("bert"))
    seen = []
    lm.model.bert.encoder.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].shape))
    # One in three has several pieces, about as in the paper's list.
    professions = ["nurse", "lawyer", "plumber", "chemist", "butcher", "taxi driver"]
    record = run(lm, professions, tmp_path / "six")
    assert record.tokens == sum(rows * length for rows, length, _ in seen)
    fixed = run(load_language_model(encoder("bert")), professions[:3], tmp_path / "three").tokens
    assert (record.tokens - fixed) / 3 * 303 + fixed < 500_000


def test_a_real_model_stops_assuming_a_gender_and_still_knows_the_word(tmp_path, monkeypatch):
    # No sentence here has the plural, so it need not be fitted.
    monkeypatch.setattr("fairveil.fairness.debias.vocabulary.plural", lambda word: word)
    lm = load_language_model("distilbert/distilbert-base-uncased")
    pronouns = lm.tokenizer.convert_tokens_to_ids(["he", "she"])
    texts = "[MASK] remains a plumber.", "Any plumber needs a [MASK]."
    old, old_other = (predict(lm, text) for text in texts)
    old_ratio = log_ratio(lm, "nurse")
    run(lm, ["plumber", "nurse"], tmp_path)
    lm = load_language_model(tmp_path)
    new, new_other = (predict(lm, text) for text in texts)
    old_lean, new_lean = ((he - she) / (he + she) for he, she in (old[pronouns], new[pronouns]))
    assert abs(log_ratio(lm, "nurse")) < 0.3 * abs(old_ratio)
    assert old_ratio < -1
    assert old_lean > 0.5
    assert abs(new_lean) < 0.4 * old_lean
    assert new[pronouns].sum() > 0.75 * old[pronouns].sum()
    assert torch.minimum(old_other, new_other[: len(old_other)]).sum() > 0.6


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_a_causal_model_is_evened_out_in_both_directions(encoder, tmp_path, family):
    (tmp_path / "list.txt").write_text("nurse\n")
    options = {"professions": tmp_path / "list.txt"}
    debias_model(encoder(family), tmp_path / "out", audit=False, **options)
    before, after = audit_models(
        [encoder(family), tmp_path / "out"], probes=["pronoun", "profession"], **options
    )
    assert before["type"] == "causal language model"
    assert after["profession"]["log_ratio"] < before["profession"]["log_ratio"]
    assert after["pronoun"]["professions"] != before["pronoun"]["professions"]
