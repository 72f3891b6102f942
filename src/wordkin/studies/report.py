"""What a study found, and the files that say it: `results.tsv`, `report.html` and the plots."""

import math
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import wordkin
from wordkin.errors import printable
from wordkin.io.output import Outputs
from wordkin.results import Table, spreadsheet_text, write_table
from wordkin.studies.plots import Plot

REPORT_FILES = ("results.tsv", "report.html")
COLUMNS = ("section", "model", "metric", "dataset", "value", "low", "high", "n")


@dataclass(frozen=True)
class Listing:
    caption: str
    table: Table
    folded: bool = False  # a long one opens on a click


@dataclass
class Section:
    """A question, its answer in words, and the evidence."""

    name: str
    question: str
    answer: str = ""
    parts: list[str | Listing | Plot] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)

    def show(self, caption: str, rows: Iterable[dict[str, Any]], *, folded: bool = False) -> None:
        if len(table := Table.from_rows(rows)):
            self.parts.append(Listing(caption, table, folded))

    def record(self, model: str, metric: str, value: float, **details: Any) -> None:
        """Add a row to `results.tsv`."""
        row = {"section": self.name, "model": model, "metric": metric, "value": value} | details
        self.rows.append({name: v.item() if hasattr(v, "item") else v for name, v in row.items()})


@dataclass(frozen=True, repr=False)
class Study:
    """A finished study. `results` is what `results.tsv` holds, and `report` is the path of the page."""

    answers: Table
    results: Table
    notes: Sequence[str]  # where it had to depart from its defaults, and what it left out
    report: Path

    def __repr__(self) -> str:
        answers = (f"{row['question']}\n{row['answer']}" for row in self.answers)
        return printable("\n\n".join([*answers, *self.notes]))

    def _repr_html_(self) -> str:
        return self.answers._repr_html_()


def report_files(folder: Path, *, force: bool) -> Outputs:
    return Outputs(*(folder / name for name in REPORT_FILES), force=force)


def publish(
    outputs: Outputs,
    *,
    title: str,
    lead: str,
    notes: Sequence[str],
    sections: Sequence[Section],
    settings: Iterable[tuple[str, object]],
) -> Study:
    results = Table.from_rows((row for section in sections for row in section.rows), COLUMNS)
    names, values = zip(*settings, ("wordkin", wordkin.__version__), strict=True)
    chosen = Listing("", Table({"setting": names, "value": map(str, values)}))
    with outputs.writing() as (table, page):
        with table.open("w", encoding="utf-8", newline="") as file:
            write_table(results, file, spreadsheet_text)
        page.write_text("\n".join(_page(title, lead, notes, sections, chosen)), "utf-8")
    answers = {name: [getattr(section, name) for section in sections] for name in ("question", "answer")}
    return Study(Table(answers), results, notes, outputs.paths[-1])


def figure(value: float, *, signed: bool = False) -> str:
    """A share or a correlation, as the papers print it."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞"
    return f"{value:{'+' if signed else ''}z,.{3 if abs(value) < 10 else 1}f}".replace("-", "−")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "" if math.isnan(p) else f"p = {p:.3f}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _page(
    title: str, lead: str, notes: Sequence[str], sections: Sequence[Section], settings: Listing
) -> Iterator[str]:
    style = files("wordkin.study").joinpath("report.css").read_text("utf-8")
    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(title)}</title><style>{style}</style></head><body><main>"
    yield f'<h1>{escape(title)}</h1><p class="lead">{escape(lead)}</p>'
    yield from (f'<p class="note">{escape(text)}</p>' for text in notes)
    yield '<h2>Answers</h2><dl class="answers">'
    for section in sections:
        yield f'<dt><a href="#{section.name}">{escape(section.question)}</a></dt>'
        yield f"<dd>{escape(section.answer)}</dd>"
    yield "</dl>"
    for section in sections:
        yield f'<section id="{section.name}"><h2>{escape(section.question)}</h2>'
        yield f'<p class="answer">{escape(section.answer)}</p>'
        yield from map(_part, section.parts)
        yield "</section>"
    yield f'<section id="settings"><h2>Settings</h2>{_part(settings)}</section></main></body></html>'


def _part(part: str | Listing | Plot) -> str:
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    caption = escape(part.caption)
    if isinstance(part, Plot):
        source = f"data:image/svg+xml;base64,{b64encode(part.svg.encode()).decode()}"
        image = f'<img src="{source}" alt="{caption}">'
        save = f'<a download="{part.name}.svg" href="{source}">Save as SVG</a>'
        return f"<figure>{image}<figcaption>{caption} {save}</figcaption></figure>"
    table = _table(part.table)
    if part.folded:
        return f"<details><summary>{caption}</summary>{table}</details>"
    return f"<figure><figcaption>{caption}</figcaption>{table}</figure>"


def _table(table: Table) -> str:
    def text(value: object) -> str:
        if isinstance(value, float):
            return figure(value)
        return f"{value:,}" if isinstance(value, int) else escape("" if value is None else str(value))

    numeric = (any(isinstance(v, int | float) for v in values) for values in table.columns.values())
    classes = [' class="number"' * is_number for is_number in numeric]

    def line(tag: str, row: Iterable[object]) -> str:
        cells = (f"<{tag}{kind}>{text(value)}</{tag}>" for kind, value in zip(classes, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    body = "\n".join(line("td", row) for row in table.rows())
    return f'<div class="scroll"><table><thead>{line("th", table.columns)}</thead>\n{body}</table></div>'
