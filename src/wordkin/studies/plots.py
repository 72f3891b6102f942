"""The kinds of plot that the studies draw, each as SVG text that is the same on every run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from io import StringIO
from typing import Any, Concatenate, ParamSpec

import numpy as np

from wordkin.errors import import_extra
from wordkin.io.plot_style import COLORS, STYLE

_WIDTH = 8.6

Arguments = ParamSpec("Arguments")
Series = Mapping[str, Any]  # a name, and a value for each label


@dataclass(frozen=True)
class Plot:
    """Nothing is drawn until the report is written."""

    name: str
    caption: str
    draw: Callable[[Any], None]  # on a Matplotlib figure

    def svg(self) -> str:
        from matplotlib import style
        from matplotlib.figure import Figure

        with style.context(["default", STYLE]):
            figure, svg = Figure((_WIDTH, 3.4), layout="constrained"), StringIO()
            self.draw(figure)
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return svg.getvalue()[svg.getvalue().index("<svg") :]


def require_matplotlib() -> None:
    import_extra("matplotlib", "plot")


def _plot(
    draw: Callable[Concatenate[Any, Arguments], None],
) -> Callable[Concatenate[str, str, Arguments], Plot]:
    """Turn a function that draws on a figure into one that takes a name and a caption."""

    @wraps(draw)
    def plot(name: str, caption: str, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Plot:
        return Plot(name, caption, lambda figure: draw(figure, *arguments, **options))

    return plot


def _rows(figure: Any, labels: Sequence[str], panels: int = 1, pitch: float = 0.25) -> Any:
    """Panels side by side, with a line for each label from the top down."""
    figure.set_figheight(1.0 + pitch * len(labels))
    axes = figure.subplots(1, panels, sharey=True, squeeze=False)[0]
    axes[0].set_yticks(range(len(labels)), labels)
    axes[0].set_ylim(len(labels) - 0.4, -0.6)
    for panel in axes:
        panel.grid(axis="x")
        panel.tick_params(axis="y", length=0)
    return axes


def _legend(figure: Any, panel: Any) -> None:
    handles, names = panel.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=len(names))


@_plot
def bars(figure: Any, labels: Sequence[str], groups: Sequence[str], panels: Series) -> None:
    """A bar for each label, in the colour of its group."""
    for panel, (axis, values) in zip(_rows(figure, labels, len(panels)), panels.items(), strict=True):
        for group, color in zip(dict.fromkeys(groups), COLORS, strict=False):
            at = np.flatnonzero(np.array(groups) == group)
            drawn = panel.barh(at, np.asarray(values)[at], 0.72, color=color, label=group)
            panel.bar_label(
                drawn, fmt="{:.3f}" if np.nan_to_num(values).max() < 10 else "{:,.0f}", padding=3, fontsize=8
            )
        panel.margins(x=0.14)
        panel.set_xlabel(axis)
    _legend(figure, panel)


@_plot
def stacks(figure: Any, labels: Sequence[str], parts: Series, axis: str) -> None:
    [panel], left = _rows(figure, labels), np.zeros(len(labels))
    for (name, values), color in zip(parts.items(), COLORS, strict=False):
        panel.barh(range(len(labels)), values, 0.72, left=left, color=color, label=name)
        left = left + values
    panel.set_xlim(0, 1.03 * left.max() or 1)
    panel.set_xlabel(axis)
    _legend(figure, panel)


@_plot
def dots(figure: Any, labels: Sequence[str], series: Series, axis: str) -> None:
    [panel] = _rows(figure, labels, pitch=0.2)
    for (name, values), color, marker in zip(series.items(), COLORS, "osD^v", strict=False):
        panel.plot(values, range(len(labels)), marker, color=color, markersize=5, label=name)
    panel.grid(axis="y", linestyle=":")
    panel.set_xlabel(axis)
    _legend(figure, panel)


@_plot
def curves(figure: Any, series: Series, axis: str) -> None:
    """Values at 1, 2, 3 and so on."""
    panel = figure.subplots()
    for (name, values), color in zip(series.items(), COLORS, strict=False):
        panel.plot(range(1, len(values) + 1), values, color=color, linewidth=1.8, label=name)
    panel.set(xlabel=axis, xlim=(0, None), ylim=(0, None))
    panel.grid()
    _legend(figure, panel)


@_plot
def grid(figure: Any, rows: Sequence[str], columns: Sequence[str], values: np.ndarray, scale: str) -> None:
    """A shaded table. Its cells have their figures where there is room for them."""
    [panel] = _rows(figure, rows, pitch=0.3 if len(columns) <= 15 else 0.21)
    figure.set_figheight(figure.get_figheight() + 0.5)
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    mesh = panel.pcolormesh(*edges, np.ma.masked_invalid(values), cmap="Blues", snap=True)
    panel.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
    panel.grid(False)
    panel.spines[:].set_visible(False)
    figure.colorbar(mesh, label=scale, aspect=30).outline.set_visible(False)
    for i, j in np.argwhere(np.isfinite(values)) if len(columns) <= 15 else ():
        color = "white" if mesh.norm(values[i, j]) > 0.6 else "black"
        panel.text(j, i, f"{values[i, j]:.2f}", ha="center", va="center", color=color, fontsize=8)
