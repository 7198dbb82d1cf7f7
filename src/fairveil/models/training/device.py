"""Choose where torch computes."""

import torch

from fairveil.errors import FairveilError


def choose_device(name: str) -> torch.device:
    """Return the device called ``name``. Raise `FairveilError` if this machine lacks it."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    # torch reports a backend that it was built without in any of these ways.
    except (AssertionError, ImportError, RuntimeError):
        raise FairveilError(
            f"torch finds no device {name} here; use --device cpu, cuda or mps."
        ) from None
    return device
