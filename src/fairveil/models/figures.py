"""Plots that a page can carry inside itself."""

import warnings
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's, which stay apart under colour blindness."""


def embed(draw: Callable[[Figure], None], width: float, height: float) -> str:
    """Return as a data URL what ``draw`` puts on a figure of this size in inches."""
    style: dict[Any, Any] = {
        # Labels are the user's text, where a dollar sign starts no formula.
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "fairveil",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    image = BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        # The browser draws the letters, with fonts that matplotlib may lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"
