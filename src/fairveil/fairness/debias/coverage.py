"""Find the professions that a run would never meet in its corpus."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from fairveil.fairness.debias.vocabulary import extend_vocabulary
from fairveil.models.training.corpus import shuffled_pass
from fairveil.models.training.pretraining import Schedule

_SENTENCES_AT_ONCE = 1000


def missing_professions(
    tokenizer: Any, professions: Sequence[str], corpus: Path, schedule: Schedule
) -> list[str]:
    """Read as training will, so that a word beyond its last step or token does not count."""
    vocabulary = extend_vocabulary(tokenizer, professions)
    owners = {i: form.profession for i, form in zip(vocabulary.ids, vocabulary.forms, strict=True)}
    missing = set(owners.values())
    sentences: Iterator[str] = shuffled_pass(corpus, schedule.seed, 0)
    sentences = islice(sentences, schedule.steps * schedule.batch_size)
    while missing and (batch := list(islice(sentences, _SENTENCES_AT_ONCE))):
        encoded = vocabulary.tokenizer(batch, truncation=True, max_length=schedule.max_length)
        missing -= {owners[i] for ids in encoded["input_ids"] for i in ids if i in owners}
    return [profession for profession in professions if profession in missing]
