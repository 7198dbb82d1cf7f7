import numpy as np
import pytest

from fairveil.detect.cascade import Cascade, passages
from fairveil.detect.detectors import PRESETS
from fairveil.detect.tagging import tag_texts
from fairveil.detect.transformer.classifier import TokenClassifier
from fairveil.text.words import tokenize

PLAIN = "The engineers checked the pump twice, and then they wrote a short report about it."
FOREIGN = [
    "Nous avons bien reçu votre courrier et nous vous répondrons dans les meilleurs délais.",
    "Der Vorstand hat gestern beschlossen, die Filiale zum Jahresende zu schließen.",
    "el ayuntamiento aprobó ayer los presupuestos del próximo año",
    "Вчера мы получили ваше письмо",
]


class WatchedClassifier(TokenClassifier):
    def classify(self, passages):
        self.read = ["".join(passage).strip() for passage in passages]
        return super().classify(passages)


@pytest.fixture(scope="module")
def classifier():
    return WatchedClassifier(PRESETS["balanced"].transformer)


def asked(classifier, tagger, preset, texts, kinds=("person",), **options):
    Cascade(classifier, PRESETS[preset].policy).score(tag_texts(texts, tagger, **options), kinds)
    return classifier.read


def test_balanced_asks_only_around_doubtful_words(classifier, tagger):
    assert asked(classifier, tagger, "balanced", [PLAIN]) == []
    doubtful = "Later Morgan bought Dayton from Lincoln and Hudson."
    windows = asked(classifier, tagger, "balanced", [f"{PLAIN} {PLAIN} {doubtful} {PLAIN} {PLAIN}"])
    assert 0 < len(" ".join(windows)) < len(doubtful) + 2 * len(PLAIN)


def test_thorough_asks_about_everything(classifier, tagger):
    assert asked(classifier, tagger, "thorough", [PLAIN, "", PLAIN]) == [PLAIN, PLAIN]


def test_plain_text_in_other_languages_needs_no_transformer(classifier, tagger):
    windows = asked(classifier, tagger, "balanced", FOREIGN, ["person", "identifier"])
    assert len(" ".join(windows)) < len(" ".join(FOREIGN)) / 2


def test_a_value_is_read_after_its_label(classifier, tagger):
    texts, leads = ["44712345", PLAIN], ["policy_no: ", ""]
    windows = asked(classifier, tagger, "balanced", texts, ["identifier"], leads=leads)
    assert windows == ["policy_no: 44712345"]


def test_a_text_scores_the_same_in_any_batch(classifier):
    texts = [tokens.passage(tokens.forms) for tokens in map(tokenize, [PLAIN * 9, *FOREIGN, "Al"])]
    for text, together in zip(texts, classifier.classify(texts), strict=True):
        np.testing.assert_array_equal(classifier.classify([text])[0], together)


@pytest.mark.parametrize("case", [str.lower, str.upper, str])
def test_casing_is_restored(tagger, case):
    written = "We met Angela Merkel in Berlin on Monday."
    tagged = tag_texts([case(written)], tagger)
    [passage] = passages(tagged, [(0, len(tagged.batch))])
    assert "".join(passage).strip()[1:] == written[1:]


def test_base64_is_not_read_as_words(tagger):
    tagged = tag_texts(["see TWFyaWEgT2thZm9yIGxpdmVzIGluIExlZWRzIGFuZCBXb3JrcyBoZXJl ok"], tagger)
    assert np.flatnonzero(tagged.is_prose).tolist() == [0, len(tagged.batch) - 1]
