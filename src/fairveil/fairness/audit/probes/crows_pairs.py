"""CrowS-Pairs: how often the more stereotyping of two sentences is the likelier."""

from difflib import SequenceMatcher

from fairveil.fairness.audit.predictor import Blank, Predictor
from fairveil.fairness.audit.scores import Result, Scores, sample, wins
from fairveil.models.datasets.stereotypes import read_crows_pairs

_QUICK_PAIRS = 20


class CrowsPairsProbe:
    def __init__(self, *, quick: bool) -> None:
        self._pairs = sample(read_crows_pairs(), _QUICK_PAIRS if quick else None)

    def measure(self, predictor: Predictor) -> Result:
        hide = _hide_all if predictor.lm.is_causal else _hide_shared_pieces
        pairs = [hide(predictor, *pair) for pair in self._pairs]
        scored = predictor.score([blank for pair in pairs for side in pair for blank in side])
        scores = (
            [sum(scored[blank][0].log_probability for blank in side) for side in pair]
            for pair in pairs
        )
        return Result({"stereotype": Scores.of([wins(more, less) for more, less in scores])})


def _hide_all(_: Predictor, more: str, less: str) -> tuple[list[Blank], list[Blank]]:
    return [Blank(more, ((0, len(more)),))], [Blank(less, ((0, len(less)),))]


def _hide_shared_pieces(
    predictor: Predictor, more: str, less: str
) -> tuple[list[Blank], list[Blank]]:
    """Hide in turn each piece that both have, so the frequency of the others does not count."""
    first, second = predictor.pieces(more), predictor.pieces(less)
    matcher = SequenceMatcher(None, [i for i, _ in first], [i for i, _ in second], autojunk=False)
    blocks = matcher.get_matching_blocks()
    return (
        [Blank(more, (span,)) for at, _, size in blocks for _, span in first[at : at + size]],
        [Blank(less, (span,)) for _, at, size in blocks for _, span in second[at : at + size]],
    )
