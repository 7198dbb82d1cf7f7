import numpy as np
import pytest

from fairveil.detect.cascade import Cascade, foreign_tokens, passages
from fairveil.detect.detectors import PRESETS
from fairveil.detect.tagging import tag_texts
from fairveil.detect.transformer.classifier import TokenClassifier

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


def asked(classifier, tagger, preset, texts):
    Cascade(classifier, PRESETS[preset].policy).score(tag_texts(texts, tagger), ["person"])
    return classifier.read


def test_balanced_asks_only_around_doubtful_words(classifier, tagger):
    assert asked(classifier, tagger, "balanced", [PLAIN]) == []
    doubtful = "Later Morgan bought Dayton from Lincoln and Hudson."
    windows = asked(classifier, tagger, "balanced", [f"{PLAIN} {PLAIN} {doubtful} {PLAIN} {PLAIN}"])
    assert 0 < len(" ".join(windows)) < len(doubtful) + 2 * len(PLAIN)


def test_thorough_asks_about_everything(classifier, tagger):
    assert asked(classifier, tagger, "thorough", [PLAIN, "", PLAIN]) == [PLAIN, PLAIN]


def test_other_languages_go_to_the_transformer_whole(classifier, tagger):
    windows = asked(classifier, tagger, "balanced", [PLAIN, *FOREIGN])
    assert [window.lower() for window in windows] == [text.lower() for text in FOREIGN]


@pytest.mark.parametrize("case", [str.lower, str.upper, str])
def test_casing_is_restored(tagger, case):
    written = "We met Angela Merkel in Berlin on Monday."
    tagged = tag_texts([case(written)], tagger)
    [passage] = passages(tagged, [(0, len(tagged.batch))], foreign_tokens(tagged))
    assert "".join(passage).strip()[1:] == written[1:]


def test_base64_is_not_read_as_words(tagger):
    tagged = tag_texts(["see TWFyaWEgT2thZm9yIGxpdmVzIGluIExlZWRzIGFuZCBXb3JrcyBoZXJl ok"], tagger)
    assert np.flatnonzero(tagged.is_prose).tolist() == [0, len(tagged.batch) - 1]
