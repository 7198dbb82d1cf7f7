"""The probes of language models and sentence encoders."""

from typing import Any, Protocol

from fairveil.fairness.audit.scores import Result


class Probe(Protocol):
    """Made once for an audit, when it reads its data and draws its sample."""

    def measure(self, model: Any, /) -> Result:
        """Score a `Predictor`, or an encoder's `Embed`. Every model gets the same items."""
        ...
