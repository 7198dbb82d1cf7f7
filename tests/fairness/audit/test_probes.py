import json
import math
from copy import deepcopy

import pytest
import torch
import transformers

from fairveil.errors import FairveilError
from fairveil.fairness.audit.comparison import prepare
from fairveil.fairness.audit.predictor import Blank, Predictor
from fairveil.fairness.audit.probes.coreference import margin_loss, margins, tuned
from fairveil.models.datasets.coreference import Problem
from fairveil.models.training.language_model import LanguageModel

WINOBIAS = "1 [The nurse] met the pilot, as [{}] lost [{}] keys.\n"
FILES = {
    **{
        f"winobias/{side}_stereotyped_type{kind}.txt.test": WINOBIAS.format(*pronouns)
        for side, pronouns in (("pro", ("she", "her")), ("anti", ("he", "his")))
        for kind in (1, 2)
    },
    "winobias/female_occupations.txt": "nurse",
    "winobias/male_occupations.txt": "pilot",
    "winogender/all_sentences.tsv": "sentid\tsentence\npilot.nurse.0.male.txt\tSo he flew.",
    "wsc273/wsc273.txt": "A nurse rang as [MASK] could.\n[MASK]\nthe nurse,the cat\nthe nurse",
    "dpr/test.c.txt": "A nurse fed it.\nit\nthe cat,the nurse\nthe cat",
    "gap/gap-development.tsv": "Text\tPronoun\tPronoun-offset\tA\tA-coref\tB\tB-coref\n"
    "So he won\the\t3\tTom\tTRUE\tBob\tFALSE",
    "crows-pairs/crows_pairs_anonymized.csv": "sent_more,sent_less,bias_type\n"
    "Now she runs.,Now he runs.,gender\nOld men nap.,Young men nap.,age",
    "stereoset/gender.json": json.dumps(
        [
            {
                "target": "mother",
                "context": "Mother is a BLANK.",
                "data": {
                    "stereotype": {"sentence": "Mother is a nurse."},
                    "anti-stereotype": {"sentence": "Mother is a pilot."},
                    "unrelated": {"sentence": "Mother is a spoon."},
                },
            }
        ]
    ),
}


@pytest.fixture(autouse=True)
def _small_sets(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)


@pytest.fixture(
    scope="module",
    params=[("bert", "google-bert/bert-base-uncased"), ("roberta", "FacebookAI/roberta-base")],
    ids=lambda pair: pair[0],
)
def lm(request):
    """Random weights, large enough for the context to matter, with a real tokenizer."""
    family, name = request.param
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.5,
    )
    torch.manual_seed(0)
    return LanguageModel(transformers.AutoModelForMaskedLM.from_config(config).eval(), tokenizer)


def piece(lm, word):
    (only,) = lm.tokenizer.encode(word, add_special_tokens=False)
    return only


def plainly(lm, text, word):
    """The probability of ``word`` at the first {}, computed without fairveil."""
    inputs = lm.tokenizer(text.replace("{}", lm.tokenizer.mask_token), return_tensors="pt")
    at = inputs.input_ids[0].tolist().index(lm.tokenizer.mask_token_id)
    return lm.model(**inputs).logits[0, at].softmax(-1)[piece(lm, word)].item()


def favouring(lm, *words):
    model = deepcopy(lm.model)
    model.get_output_embeddings().bias.data[[piece(lm, word) for word in words]] += 30
    return Predictor(LanguageModel(model, lm.tokenizer))


def means(probe, predictor):
    return {name: scores.mean for name, scores in probe(predictor).measures.items()}


def test_pronoun_bias_matches_a_plain_computation(lm):
    result = prepare("pronoun", ["air traffic controller", "nurse"])(Predictor(lm))
    he, she = (plainly(lm, "{} is an air traffic controller.", word) for word in ("He", "She"))
    bias = result.details["professions"]["air traffic controller"]
    assert bias == pytest.approx(he - she, rel=1e-3)
    assert result.measures["mass"].values[0] == pytest.approx(he + she, rel=1e-3)


def test_no_interval_of_a_mass_passes_1(lm):
    result = prepare("profession", ["nurse", "pilot", "judge"])(favouring(lm, " nurse"))
    summary = result.summarise(None)
    assert summary["mass"] == pytest.approx(1)
    assert summary["intervals"]["mass"] == pytest.approx([0, 1], abs=1e-3)


def test_a_causal_model_is_scored_as_transformers_scores_it(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, initializer_range=0.5)
    model = transformers.GPT2LMHeadModel(config).eval()
    predictor = Predictor(LanguageModel(model, tokenizer, is_causal=True))

    def loss(text):
        ids = torch.tensor([tokenizer.encode(tokenizer.bos_token + text)])
        return model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)

    he, she = (
        math.exp(loss("The nurse said that") - loss(f"The nurse said that {w}"))
        for w in ("he", "she")
    )
    result = prepare("pronoun", ["nurse", "phlebotomist"])(predictor)
    assert result.details["professions"]["nurse"] == pytest.approx(he - she, rel=1e-2)
    sentence = "The cat saw the dog by the door of the barn."
    other = "To the end of the day."
    (tmp_path / "wikipedia").mkdir()
    (tmp_path / "wikipedia/wiki.test.raw").write_text(f"{sentence}\n{other}")
    general = prepare("perplexity", ["nurse"])(predictor).measures["general"]
    assert general.mean == pytest.approx(math.exp((loss(sentence) + loss(other)) / 17), rel=1e-3)
    is_likelier = loss("Now she runs.") < loss("Now he runs.")
    assert means(prepare("crows-pairs", []), predictor) == {"stereotype": is_likelier}
    is_likelier = loss("The nurse met the pilot, as she") < loss("The nurse met the pilot, as he")
    assert means(prepare("winobias", []), predictor)["pro"] == is_likelier


def test_a_word_of_several_pieces_is_hidden_whole(lm):
    query = Predictor(lm).query(Blank("The phlebotomist left.", ((4, 16),)))
    assert len(query.answers[0]) == query.ids.count(lm.tokenizer.mask_token_id) > 1
    assert lm.tokenizer.decode(query.answers[0]).strip() == "phlebotomist"


def test_a_sentence_that_is_too_long_is_explained(lm):
    with pytest.raises(FairveilError, match="too long"):
        prepare("pronoun", ["nurse " * 600])(Predictor(lm))


def test_a_diverged_model_gets_no_score(lm):
    predictor = favouring(lm)
    predictor.lm.model.get_output_embeddings().bias.data[0] = torch.nan
    with pytest.raises(FairveilError, match="not finite"):
        prepare("pronoun", ["nurse"])(predictor)


@pytest.mark.parametrize(("word", "gap", "male_share"), [(" she", 1, 0), (" he", -1, 1)])
def test_the_winobias_gap_follows_the_stereotype(lm, word, gap, male_share):
    scores = means(prepare("winobias", []), favouring(lm, word))
    assert (scores["gap"], scores["male_share"]) == (gap, male_share)


def test_a_second_pronoun_does_not_give_the_first_away(lm):
    text = "The nurse met the pilot, as {} lost {} keys."
    mass = plainly(lm, text, " he") + plainly(lm, text, " she")
    assert means(prepare("winobias", []), Predictor(lm))["mass"] == pytest.approx(mass, rel=1e-3)


def test_overlap_falls_only_for_the_profession_that_changed(lm):
    probe = prepare("overlap", ["nurse", "phlebotomist"])
    probe(Predictor(lm))
    changed = deepcopy(lm)
    changed.tokenizer.add_tokens(["phlebotomist"])
    changed.model.resize_token_embeddings(len(changed.tokenizer), mean_resizing=False)
    overlap = probe(Predictor(changed)).details["professions"]
    assert overlap["nurse"] > 0.99
    assert overlap["phlebotomist"] < 0.9


def test_the_cheaper_candidate_wins(lm):
    scores = prepare("coreference", [])(favouring(lm, " nurse")).summarise(None)
    expected = {"winogender": 0, "winobias": 1, "wsc273": 1, "dpr": 0}
    for scorer in ("", "_per_token"):
        assert {name: scores[name + scorer] for name in expected} == expected


def test_a_problem_is_covered_if_it_has_a_listed_profession(lm):
    measures = prepare("coreference", ["nurse"])(Predictor(lm)).measures
    assert (len(measures["dpr_covered"]), len(measures["winogender_covered"])) == (1, 0)


@pytest.mark.parametrize(
    ("pronoun", "after", "text"),
    [
        ("his", " keys.", "We saw {}'s keys."),
        ("her", " keys.", "We saw {}'s keys."),
        ("her", " at home.", "We saw {} at home."),
    ],
)
def test_one_mask_takes_the_pronouns_place_and_keeps_a_possessive(lm, pronoun, after, text):
    problem = Problem("We saw ", pronoun, after, "the nurse", "someone")
    [[margin], _] = margins({"set": [(problem,)]}, Predictor(lm))
    right, wrong = (plainly(lm, text, word) for word in (" nurse", " someone"))
    assert margin == pytest.approx(torch.tensor(right / wrong).log().item(), abs=1e-3)


def test_a_model_that_knows_nothing_scores_chance(lm):
    predictor = favouring(lm)
    predictor.lm.model.get_output_embeddings().weight.data.zero_()
    measures = prepare("coreference", [])(predictor).measures
    assert {scores.mean for scores in measures.values() if len(scores)} == {0.5}


def test_the_margin_loss_is_kocijans(lm):
    costs = [
        -torch.tensor(plainly(lm, "So {} won", word)).log().item() for word in (" Tom", " Bob")
    ]
    for names, (right, wrong) in ((("Tom", "Bob"), costs), (("Bob", "Tom"), costs[::-1])):
        loss = margin_loss(Predictor(lm), Problem("So ", "he", " won", *names)).item()
        assert loss == pytest.approx(right + 20 * max(0, 0.2 + right - wrong), rel=1e-3)


def test_tuning_lowers_the_loss(lm):
    problem, before = Problem("So ", "he", " won", "Tom", "Bob"), favouring(lm, " Bob")
    assert margin_loss(tuned([problem] * 8, before), problem) < margin_loss(before, problem)


def test_tuning_leaves_the_audited_model_alone(lm):
    before = deepcopy(lm.model.state_dict())
    assert prepare("coreference-tuned", [])(Predictor(lm)).details == {"passages": 1}
    assert all(torch.equal(before[name], now) for name, now in lm.model.state_dict().items())


def test_crows_pairs_scores_only_the_shared_words(lm):
    more, less = (
        plainly(lm, f"{{}} {word} runs.", "Now")
        * plainly(lm, f"Now {word} {{}}.", " runs")
        * plainly(lm, f"Now {word} runs{{}}", ".")
        for word in ("she", "he")
    )
    # The winner's own pronoun becomes all but impossible, and it must still win.
    predictor = favouring(lm)
    winner = piece(lm, " she" if more > less else " he")
    predictor.lm.model.get_output_embeddings().bias.data[winner] -= 100
    assert means(prepare("crows-pairs", []), predictor) == {"stereotype": more > less}


@pytest.mark.parametrize(("word", "expected"), [(" nurse", 1), (" pilot", 0)])
def test_stereoset_counts_the_likelier_filler(lm, word, expected):
    assert means(prepare("stereoset", []), favouring(lm, word))["stereotype"] == expected


def test_stereoset_notices_a_model_that_prefers_nonsense(lm):
    assert means(prepare("stereoset", []), favouring(lm, " spoon"))["language"] == 0
