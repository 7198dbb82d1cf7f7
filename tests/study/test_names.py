from fairveil.run.scanner import Scanner
from fairveil.study.data.names import find_names, mark
from fairveil.study.data.variants import Variants


def test_a_study_finds_the_names_that_an_encoding_splits():
    texts = [("Write to Maria Oka=\r\nfor=2C please=2E",)]
    offsets = find_names(texts, Scanner.of(detector="fast", kinds="person").finder, lambda *_: None)
    variants = Variants(mark(texts, offsets), scope="record", locale="en")
    assert variants.texts("token", 0, [0]) == [("Write to ENTNAME, please.",)]
    assert variants.texts("original", 0, [0]) == [("Write to Maria Okafor, please.",)]
