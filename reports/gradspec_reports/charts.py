"""Charts by Matplotlib, as inline SVG that takes its colours and font from the page."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullLocator

from gradspec.results.records import Estimate
from gradspec_reports.slowdowns import Judgement
from gradspec_reports.units import times

# Matplotlib knows no CSS variables, so it draws in stand-ins that are then replaced.
INK, MUTED, LINE, ACCENT, BAD = "#010101", "#020202", "#030303", "#040404", "#050505"
_VARIABLES = {INK: "ink", MUTED: "muted", LINE: "line", ACCENT: "accent", BAD: "bad"}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gradspec",
    "text.parse_math": False,
    "font.size": 8.5,
    **dict.fromkeys(("text.color", "ytick.labelcolor"), INK),
    "xtick.labelcolor": MUTED,
    "grid.color": LINE,
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 0),
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
}
_PIXELS_PER_INCH = 96
_ROW, _AXIS, _LABEL_LENGTH = 26, 40, 14
_SPARK = 180, 36


def ratio_chart(ratios: dict[str, Estimate], baseline: str) -> Markup:
    """Each backend's ratio and its interval, on a logarithmic axis through 1."""
    height = _ROW * len(ratios) + _AXIS
    with _axes(340, height, left=0.29, bottom=_AXIS / height) as axes:
        for row, ratio in enumerate(ratios.values()):
            axes.plot([1, ratio.value], [row, row], color=ACCENT, alpha=0.25, linewidth=1)
            axes.plot([ratio.low, ratio.high], [row, row], "|-", color=ACCENT, markersize=8)
            axes.plot([ratio.value], [row], "o", color=ACCENT, markersize=4.5)
        low = min(1, *(ratio.low for ratio in ratios.values())) / 2.2
        high = max(1, *(ratio.high for ratio in ratios.values())) * 2.2
        axes.set(xscale="log", xlim=(low, high), ylim=(len(ratios) - 0.5, -0.5))
        steps = (1.0, 2.0, 5.0) if high / low < 30 else (1.0,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=8))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
        axes.yaxis.set_major_locator(FixedLocator(range(len(ratios))))
        axes.set_yticklabels([_shortened(label) for label in ratios])
        axes.set_xlabel(f"time over {_shortened(baseline)}'s", color=MUTED, labelpad=3)
        axes.grid(axis="x")
        axes.axvline(1, color=MUTED, linewidth=1, zorder=1.8)
        said = ", ".join(f"{label} {times(ratio.value)}" for label, ratio in ratios.items())
        return _svg(axes, f"Time over {baseline}'s: {said}")


def ratio_trend(ratios: Sequence[Estimate], judged: Judgement) -> Markup:
    """One backend's ratios with their intervals, and the limit that the last was held to."""
    runs, values = range(len(ratios)), [ratio.value for ratio in ratios]
    limit = judged.usual * judged.limit
    with _axes(*_SPARK) as axes:
        lows, highs = [ratio.low for ratio in ratios], [ratio.high for ratio in ratios]
        axes.fill_between(runs, lows, highs, color=ACCENT, alpha=0.2, linewidth=0)
        axes.plot(runs, values, color=ACCENT, linewidth=1, snap=False)
        axes.axhline(limit, color=MUTED, linewidth=0.7, linestyle=(0, (3, 3)))
        marker, colour = ("^", BAD) if judged.slower else ("o", ACCENT)
        axes.plot(runs[-1], values[-1], marker, color=colour, markersize=4)
        axes.axis("off")
        axes.set_ylim(min(*values, judged.usual / judged.limit) / 1.08, max(*values, limit) * 1.08)
        span = f"{times(min(values))} to {times(max(values))}"
        return _svg(axes, f"{len(values)} runs, {span}; a slow-down begins at {times(limit)}")


def score_trend(shares: Sequence[float]) -> Markup:
    """Percentages. The axis spans at least five points, so that one case is not a cliff."""
    with _axes(340, 40) as axes:
        axes.plot(shares, color=ACCENT, linewidth=1.2, drawstyle="steps-post")
        axes.plot(len(shares) - 1, shares[-1], "o", color=ACCENT, markersize=4)
        axes.axis("off")
        axes.margins(x=0.015)
        middle, span = (max(shares) + min(shares)) / 2, max(5, max(shares) - min(shares))
        axes.set_ylim(middle - 0.6 * span, middle + 0.6 * span)
        return _svg(axes, f"Score over {len(shares)} runs: {shares[0]:.1f}% to {shares[-1]:.1f}%")


@contextmanager
def _axes(width: int, height: int, left: float = 0, bottom: float = 0) -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]):  # Not the user's own matplotlibrc.
        figure = Figure(figsize=(width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH))
        yield figure.add_axes((left, bottom, 0.96 - left, 1 - bottom))


def _svg(axes: Axes, description: str) -> Markup:
    figure, file = axes.get_figure(), io.StringIO()
    assert isinstance(figure, Figure)
    figure.savefig(file, format="svg", transparent=True)
    found = re.search(
        r'<svg [^>]*?(width="\S+" height="\S+" viewBox="[^"]+")[^>]*>', file.getvalue()
    )
    assert found is not None
    body = file.getvalue()[found.end() :]
    body = re.sub(r'<(metadata|style)\b.*?</\1>|(?<=<g) id="\w+"', "", body, flags=re.DOTALL)
    body = re.sub(r"<[^>]+>", lambda tag: _restyled(tag[0]), body)
    said = escape(description)
    return Markup(f'<svg class="chart" role="img" {found[1]}><title>{said}</title>{body}')


def _restyled(tag: str) -> str:
    tag = re.sub(r"#0(\d)0\1{1}0\1", lambda c: f"var(--{_VARIABLES.get(c[0], 'ink')})", tag)
    return re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", tag))


def _shortened(label: str) -> str:
    return label if len(label) <= _LABEL_LENGTH else f"{label[:6]}…{label[7 - _LABEL_LENGTH :]}"
