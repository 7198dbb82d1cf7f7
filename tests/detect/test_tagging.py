import random
import string
import tracemalloc

import pytest

from fairveil.detect.tagging import tag_texts


def test_many_distinct_words_are_tagged_alike_in_bounded_memory(tagger):
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)).title() for _ in range(30_000)]
    texts = [" ".join(words[:12_010]), "", " ".join(words[12_010:])]
    tracemalloc.start()
    tagged = tag_texts(texts, tagger)
    in_parts = tracemalloc.get_traced_memory()[1]
    tracemalloc.reset_peak()
    whole = tagger.tag(tagged.batch)
    at_once = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert abs(tagged.tags - whole).max() == pytest.approx(0, abs=1e-4)
    assert in_parts < 0.6 * at_once
