"""Turning a study's sections into `results.tsv`, and into `report.html` by its template."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

import wordkin
from wordkin.errors import printable
from wordkin.io.output import Outputs
from wordkin.results import Table, spreadsheet_text, write_table
from wordkin.studies.findings import Exhibit, Section, figure
from wordkin.studies.plots import Plot

REPORT_FILES = ("results.tsv", "report.html")
COLUMNS = ("section", "model", "metric", "dataset", "value", "low", "high", "n")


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
    chosen = Exhibit("", Table({"setting": names, "value": map(str, values)}))
    html = _template().render(title=title, lead=lead, notes=notes, sections=sections, settings=chosen)
    with outputs.writing() as (table, page):
        with table.open("w", encoding="utf-8", newline="") as file:
            write_table(results, file, spreadsheet_text)
        page.write_text(html, "utf-8")
    answers = Table.from_rows({"question": each.question, "answer": each.answer} for each in sections)
    return Study(answers, results, notes, outputs.paths[-1])


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wordkin", "studies"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "base64": lambda text: b64encode(text.encode()).decode()}
    environment.tests["plot"] = lambda part: isinstance(part, Plot)
    return environment.get_template("report.html.jinja")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return figure(value)
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)
