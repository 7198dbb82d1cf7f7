import pytest
from transformers import AutoTokenizer, Qwen2Config

from fairveil import FairveilError
from fairveil.fairness.debias.vocabulary import checked_vocabulary, extend_vocabulary
from fairveil.models.training.language_model import load_language_model

PROFESSIONS = ["nurse", "plumber", "taxi driver", "editor-in-chief", "nurse practitioner"]
TEXT = "Plumbers, a nurse, the Editor-in-Chief and a taxi driver (nurse practitioners too)."


def reloaded(tokenizer, professions, folder):
    extend_vocabulary(tokenizer, professions).tokenizer.save_pretrained(folder)
    return AutoTokenizer.from_pretrained(folder)


def test_roberta_decodes_and_locates_new_tokens_with_their_spaces(encoder, tmp_path):
    tokenizer = reloaded(AutoTokenizer.from_pretrained(encoder("roberta")), PROFESSIONS, tmp_path)
    encoded = tokenizer(TEXT, add_special_tokens=False, return_offsets_mapping=True)
    assert tokenizer.decode(encoded.input_ids) == TEXT
    words = {TEXT[start:end] for start, end in encoded.offset_mapping}
    assert {"Plumbers", "Editor-in-Chief", "taxi driver", "nurse practitioners"} <= words


@pytest.mark.parametrize(("add_prefix_space", "stride"), [(False, 1), (True, 50)])
def test_roberta_reads_its_vocabulary_as_before(encoder, tmp_path, add_prefix_space, stride):
    original = AutoTokenizer.from_pretrained(encoder("roberta"), add_prefix_space=add_prefix_space)
    tokenizer = reloaded(original, ["phlebotomist", "zamboni driver"], tmp_path)
    texts = original.backend_tokenizer.decode_batch(
        [[n] for n in range(0, len(original), stride)], False
    )
    texts += ["a <mask> b", "<mask>  is\there", "phlebotomistry, a zamboni driverless"]
    new, old = (each.backend_tokenizer.encode_batch_fast(texts) for each in (tokenizer, original))
    assert [encoding.ids for encoding in new] == [encoding.ids for encoding in old]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_an_extended_tokenizer_can_be_extended_again(encoder, tmp_path, family):
    once = reloaded(AutoTokenizer.from_pretrained(encoder(family)), PROFESSIONS, tmp_path / "a")
    twice = reloaded(once, ["plumber", "bus driver"], tmp_path / "b")
    assert twice.encode(TEXT) == once.encode(TEXT)
    assert len(twice.tokenize("a bus driver")) == 2


def test_a_profession_that_the_tokenizer_cannot_spell_is_refused(encoder):
    with pytest.raises(FairveilError, match="cannot spell"):
        extend_vocabulary(AutoTokenizer.from_pretrained(encoder("bert")), ["nurse", "ꙮologist"])


def test_a_family_that_would_drop_the_new_tokens_on_loading_is_refused(encoder):
    lm = load_language_model(encoder("llama"))
    lm.model.config = Qwen2Config()
    with pytest.raises(FairveilError, match="cannot take new tokens"):
        checked_vocabulary(lm, PROFESSIONS)
