"""The plot of trends: a panel for each word, with its frequency in each period."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkin.errors import WordkinError, import_extra, printable
from wordkin.io.output import Outputs, refuse_inputs
from wordkin.io.paths import PathLike
from wordkin.io.plot_style import COLORS, STYLE
from wordkin.results import Table

MOST_WORDS = 30
# For each kind of file, what keeps the time out of it, so that it is the same on every run.
_KINDS: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
_LINE, _MARK = COLORS[0], COLORS[-1]
_MOST_LABELS = 14  # of periods


class Line(NamedTuple):
    title: str
    periods: Table  # with `per_million`, `low` and `high`, and perhaps `change`, `chance` and `contexts`


class Plot:
    """A file to draw in. Making it checks all that can go wrong, so that comes before the work."""

    def __init__(self, path: PathLike, n_words: int, *, force: bool) -> None:
        self.outputs = Outputs(path, force=force)
        self.kind = self.outputs.paths[0].suffix.lower().removeprefix(".")
        if self.kind not in _KINDS:
            raise WordkinError(f"A plot's name must end in .svg, .png or .pdf, and {path} does not.")
        if n_words > MOST_WORDS:
            raise WordkinError(f"A plot holds up to {MOST_WORDS} words, not {n_words:,}. Give fewer.")
        import_extra("matplotlib", "plot")

    def save(self, periods: Sequence[str], lines: Sequence[Line], inputs: Iterable[Path]) -> None:
        from matplotlib import style
        from matplotlib.figure import Figure

        if not lines:
            raise WordkinError("No word changed, so there is nothing to plot. Name the words to draw.")
        refuse_inputs(self.outputs.paths[0], inputs)
        across = 1 if "contexts" in lines[0].periods.columns else 3
        down = math.ceil(len(lines) / across)
        with style.context(["default", STYLE]), self.outputs.writing() as (scratch,):
            figure = Figure((10, 0.8 + (2.4 if across == 1 else 1.7) * down), layout="constrained")
            panels = figure.subplots(down, across, squeeze=False).ravel()
            for number, (panel, line) in enumerate(zip(panels, lines, strict=False)):
                _draw(panel, line, periods, labelled=across == 1 or number >= len(lines) - across)
            for panel in panels[len(lines) :]:
                panel.remove()
            figure.supylabel("per million words, with 95% of resampled documents", fontsize=9)
            figure.savefig(scratch, format=self.kind, dpi=150, metadata=_KINDS[self.kind])


def _draw(panel: Any, line: Line, periods: Sequence[str], *, labelled: bool) -> None:
    rate, low, high = (np.array(line.periods[name], float) for name in ("per_million", "low", "high"))
    at, step = np.arange(len(periods)), math.ceil(len(periods) / _MOST_LABELS)
    band = [np.where(rate == 0, 0, edge) for edge in (low, high)]
    panel.fill_between(at, *band, color=_LINE, alpha=0.15, linewidth=0)
    panel.plot(at, rate, "o-", color=_LINE, markersize=3, clip_on=False)
    panel.set_title(printable(line.title), loc="left", fontweight="bold")
    panel.set(xlim=(-0.5, len(at) - 0.5), ylim=(0, None))
    labels = [printable(name) if labelled else "" for name in periods[::step]]
    if "contexts" not in line.periods.columns:
        panel.set_xticks(at[::step], labels, rotation=90, fontsize=7)
        return
    shown = [_words_in(contexts) for contexts in line.periods["contexts"][::step]]
    labels = ["\n".join([label, *words]) for label, words in zip(labels, shown, strict=True)]
    panel.set_xticks(at[::step], labels, fontsize=7)
    shifted = np.array(line.periods["change"], float) > np.array(line.periods["chance"], float)
    if shifted.any():
        label = "its use changed by more than chance"
        panel.plot(at[shifted], rate[shifted], "D", color=_MARK, markersize=6, label=label, clip_on=False)
        panel.legend(loc="lower right", bbox_to_anchor=(1, 0.97), frameon=False, borderaxespad=0)


def _words_in(contexts: str) -> list[str]:
    words = dict.fromkeys(printable(context.rpartition(":")[2]) for context in contexts.split(", "))
    return list(words)[:3]
