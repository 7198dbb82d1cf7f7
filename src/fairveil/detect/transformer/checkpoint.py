"""A token classifier's folder, with its settings and its tokenizer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer
from tokenizers.normalizers import BertNormalizer
from tokenizers.processors import RobertaProcessing

from fairveil.detect.transformer import ENCODER
from fairveil.detect.transformer.hub import has_tokenizer, model_folder, read_settings
from fairveil.errors import DataUnavailableError, FairveilError, require_extra

ENCODER_FOLDER = Path(__file__).with_name("encoder")


@dataclass(frozen=True)
class Checkpoint:
    """A model's folder on disk. ``name`` is what the user called it."""

    name: str
    folder: Path

    def settings(self, file: str) -> dict[str, Any]:
        """Return a JSON file of the checkpoint, or no settings if it is absent."""
        return read_settings(self.folder / file)

    def safetensors_files(self) -> list[Path]:
        """Return the files that transformers would load, and not variants or stale shards."""
        if (whole := self.folder / "model.safetensors").exists():
            return [whole]
        shards = self.settings("model.safetensors.index.json").get("weight_map", {})
        return [self.folder / shard for shard in sorted(set(shards.values()))]

    def weights(self) -> dict[str, Any]:
        return {n: each for file in self.safetensors_files() for n, each in load_file(file).items()}


def fetch(name: str) -> Checkpoint:
    """Return the checkpoint in folder ``name``, or download hub model ``name[@revision]``."""
    if name == ENCODER:
        return Checkpoint(name, ENCODER_FOLDER)
    try:
        folder = model_folder(name)
    except DataUnavailableError as error:
        cure = "or use --detector balanced, which works offline."
        raise FairveilError(f"{str(error).removesuffix('.')}, {cure}") from error
    if not (folder / "config.json").exists():
        raise FairveilError(f"{name} holds no model: it has no config.json.")
    return Checkpoint(name, folder)


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    """Return a tokenizer that never pads or truncates, and reads "[SEP]" in a text as text."""
    # transformers would make one up, in which every word is unknown and so no word is a name.
    if not has_tokenizer(checkpoint.folder):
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
        # Unless the settings say otherwise, a vocabulary with capitals was trained with them.
        tokenizer = Tokenizer.from_str(word_piece.to_str())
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
