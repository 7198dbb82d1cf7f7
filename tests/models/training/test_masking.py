from collections import Counter
from random import Random

import pytest
from transformers import AutoTokenizer

from fairveil.models.training.pretraining import IGNORED, endless_batches, mask_sentences


def test_words_are_hidden_in_berts_proportions():
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    word = tokenizer.convert_tokens_to_ids("word")
    examples = mask_sentences(tokenizer, ["word " * 200] * 200, max_length=102, random=Random(0))
    assert {(len(e.ids), e.targets, e.labels[0], e.labels[-1]) for e in examples} == {
        (102, 15, IGNORED, IGNORED)
    }
    pairs = [pair for e in examples for pair in zip(e.ids[1:-1], e.labels[1:-1], strict=True)]
    assert {token for token, label in pairs if label == IGNORED} == {word}
    shown = Counter(token for token, label in pairs if label == word)
    assert shown[tokenizer.mask_token_id] / 3000 == pytest.approx(0.8, abs=0.03)
    assert shown[word] / 3000 == pytest.approx(0.1, abs=0.03)


def test_favoured_words_are_hidden_more_often():
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
    nurse = tokenizer.convert_tokens_to_ids("nurse")
    examples = mask_sentences(tokenizer, ["nurse" + " word" * 19] * 1000, 32, Random(0), {nurse})
    share = sum(nurse in example.labels for example in examples) / 1000
    assert share == pytest.approx(0.15 + 0.85 * 0.3, abs=0.04)


def test_each_pass_reads_every_sentence_once_in_a_new_order(tmp_path):
    sentences = [f"line {number}" for number in range(20)]
    (tmp_path / "corpus.txt").write_text("\n\n".join(sentences))
    batches = endless_batches(tmp_path / "corpus.txt", 20, seed=0)
    first, second = next(batches), next(batches)
    assert sorted(first) == sorted(second) == sorted(sentences)
    assert sentences != first != second
