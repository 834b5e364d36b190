"""The look that all charts share, and their form in the page."""

import base64
import io
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

ACCENT = "#0b6257"
SECOND = "#c2571a"
GREY = "#8a9099"
_INCHES = 4.2, 2.9
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "anas",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ececea",
    "legend.frameon": False,
    "xtick.color": "#5a616b",
    "ytick.color": "#5a616b",
}

Details = ParamSpec("Details")


def chart(draw: Callable[Concatenate[Axes, Details], None]) -> Callable[Details, str]:
    """Turns a function that draws on axes into one that returns the picture as a data address."""

    @wraps(draw)
    def picture(*arguments: Details.args, **options: Details.kwargs) -> str:
        with matplotlib.rc_context(STYLE):
            figure = Figure(_INCHES)
            draw(figure.add_axes((0.18, 0.17, 0.79, 0.79)), *arguments, **options)
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", metadata={"Date": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    return picture
