"""The result of `anas benchmark` as bars: in the terminal, and as a picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from anas.data.destinations import check_destination
from anas.data.tables.overwriting import replacing_output
from anas.errors import AnasError
from anas.tools.wording import counted

PICTURES = (".png", ".svg", ".pdf")
TITLE = "Seconds for an epoch"
BAR_CHARACTERS = 40


class Bar(NamedTuple):
    label: str
    seconds: float
    is_published: bool = False


def epoch_bars(result: Mapping[str, Any]) -> list[Bar]:
    """One for each member on each device, then the paper's figures where they compare."""
    bars = []
    for number, member in enumerate(result["members"]):
        name = f"{number + 1}. {member['family']}, " if len(result["members"]) > 1 else ""
        for row in result["devices"]:
            bars.append(Bar(name + row["device"].upper(), row["members"][number]["epoch_seconds"]))
    for device, seconds in (result["published_epoch_seconds"] or {}).items():
        bars.append(Bar(f"Published, {device}", seconds, is_published=True))
    return bars


def as_text(bars: list[Bar], block: str) -> list[str]:
    """The lines of a chart that is drawn with the character `block`."""
    longest = max(bar.seconds for bar in bars) or 1.0
    width = max(len(bar.label) for bar in bars)
    lines = [TITLE]
    for bar in bars:
        length = max(round(BAR_CHARACTERS * bar.seconds / longest), bar.seconds > 0)
        lines.append(f"{bar.label:<{width}}  {block * length} {bar.seconds:,.2f}")
    return lines


def check_picture(path: Path) -> None:
    """Refuse, before any timing, a picture that could not be written."""
    if path.suffix.lower() not in PICTURES:
        raise AnasError(f"--chart takes a file that ends in {', '.join(PICTURES)}, but is {path}.")
    check_destination(path, option="--chart")
    import anas.report.canvas  # noqa: F401  Matplotlib may be missing.


def write_picture(bars: list[Bar], subtitle: str, path: Path) -> None:
    """In the format that the file's ending names."""
    import matplotlib
    from matplotlib.figure import Figure

    from anas.report.canvas import ACCENT, GREY, STYLE

    with matplotlib.rc_context(STYLE):
        figure = Figure((7, 1.2 + 0.4 * len(bars)), layout="constrained")
        axes = figure.add_subplot()
        drawn = axes.barh(
            [bar.label for bar in bars],
            [bar.seconds for bar in bars],
            color=[GREY if bar.is_published else ACCENT for bar in bars],
        )
        axes.bar_label(drawn, fmt="{:,.2f}", padding=3)
        axes.invert_yaxis()
        axes.grid(visible=False, axis="y")
        axes.margins(x=0.15)
        axes.set_xlabel(TITLE)
        axes.set_title(subtitle, loc="left", size=9, wrap=True)
        with replacing_output(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)


def machine_name(result: Mapping[str, Any]) -> str:
    """What the model was timed on."""
    hardware = result["hardware"]
    cores = counted(hardware["cores"], "core")
    return ", ".join([hardware["processor"], cores, *(hardware["gpus"] or ["no GPU"])])
