"""Open a checkpoint's tokenizer, without transformers where its files allow."""

from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer
from tokenizers.normalizers import BertNormalizer
from tokenizers.processors import RobertaProcessing

from fairveil.detect.transformer.checkpoint import Checkpoint
from fairveil.errors import FairveilError, require_extra

_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    """Return a tokenizer that never pads or truncates, and reads "[SEP]" in a text as text."""
    # transformers would make one up, in which every word is unknown and so no word is a name.
    if not any(any(checkpoint.folder.glob(pattern)) for pattern in _VOCABULARIES):
        raise FairveilError(
            f"{checkpoint.name} has no tokenizer; save one beside its weights, "
            f"in {checkpoint.folder}."
        )
    try:
        tokenizer = _open(checkpoint)
    except FairveilError:
        raise
    # For a damaged file, the tokenizers library raises a bare Exception.
    except Exception as error:
        raise FairveilError(f"The tokenizer of {checkpoint.name} is damaged.") from error
    # Where the two files disagree, transformers goes by this one, so the model was trained so.
    lowers = checkpoint.settings("tokenizer_config.json").get("do_lower_case")
    if isinstance(tokenizer.normalizer, BertNormalizer) and lowers is not None:
        tokenizer.normalizer.lowercase = bool(lowers)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _open(checkpoint: Checkpoint) -> Tokenizer:
    folder = checkpoint.folder
    family = checkpoint.settings("config.json").get("model_type")
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if family in ("bert", "distilbert") and (folder / "vocab.txt").exists():
        settings = checkpoint.settings("tokenizer_config.json")
        word_piece = BertWordPieceTokenizer(
            str(folder / "vocab.txt"),
            strip_accents=settings.get("strip_accents"),
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        )
        tokenizer = Tokenizer.from_str(word_piece.to_str())
        # Unless the settings say otherwise, a vocabulary with capitals was trained with them.
        tokenizer.normalizer.lowercase = tokenizer.token_to_id("A") is None
        return _with_added_tokens(tokenizer, checkpoint)
    if family == "roberta" and (folder / "merges.txt").exists():
        pairs = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
        tokenizer = Tokenizer.from_str(pairs.to_str())
        ids = tokenizer.get_vocab()
        tokenizer.post_processor = RobertaProcessing(("</s>", ids["</s>"]), ("<s>", ids["<s>"]))
        return _with_added_tokens(tokenizer, checkpoint)

    require_extra("train", f"The tokenizer of {checkpoint.name}", "transformers", "sentencepiece")
    from transformers import AutoTokenizer

    converted = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    return Tokenizer.from_str(converted.backend_tokenizer.to_str())


def _with_added_tokens(tokenizer: Tokenizer, checkpoint: Checkpoint) -> Tokenizer:
    ids = checkpoint.settings("added_tokens.json")
    added = sorted((t for t in ids if tokenizer.token_to_id(t) is None), key=ids.__getitem__)
    tokenizer.add_tokens(added)
    return tokenizer
