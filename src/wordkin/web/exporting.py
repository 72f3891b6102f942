"""The JSON API's exports: every format of `wordkin export`, as a download."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

import wordkin as wk
from wordkin.errors import WordkinError, check_choice
from wordkin.exports.export import FORMATS
from wordkin.exports.labelled import has_relations
from wordkin.runtime.progress import note, reporting_to
from wordkin.web import messages
from wordkin.web.explorer import Explorer, Held, Served
from wordkin.web.messages import download

router = APIRouter(prefix="/api")

_RULE_FILES = {"solr": "synonyms.txt", "elasticsearch": "synonyms.txt", "querqy": "rules.txt"}
_TYPES = {".txt": "text/plain", ".ttl": "text/turtle"}
_TITLES = {
    "solr": "Solr",
    "elasticsearch": "Elasticsearch, OpenSearch",
    "querqy": "Querqy",
    "skos": "SKOS",
    "mythes": "LibreOffice (MyThes)",
    "xlsx": "Workbook",
    "csv": "CSV",
    "tsv": "TSV",
    "parquet": "Parquet",
    "graphml": "GraphML",
    "mtx": "Matrix Market",
}


def _holds(name: str) -> str:
    return "rules" if name in _RULE_FILES else FORMATS[name].holds


def formats() -> list[dict[str, str]]:
    names = [name for name in _TITLES | FORMATS if name in FORMATS]
    return [{"name": name, "title": _TITLES.get(name, name), "holds": _holds(name)} for name in names]


@router.get("/export")
def export(explorer: Held, request: Annotated[messages.ExportRequest, Query()]) -> Response:
    """The review's search rules, or else the reviewed words and the `top` most frequent, or `all` words."""
    check_choice("format", request.to, FORMATS)
    source = explorer.source(request.model) if request.model else explorer.reviewed
    name = _RULE_FILES.get(request.to) or f"thesaurus{FORMATS[request.to].extensions[0]}"
    with TemporaryDirectory() as scratch, reporting_to(report := explorer.report(request.job)):
        folder = Path(scratch, "thesaurus")
        folder.mkdir()
        path = folder / name
        wk.export(source.scorer, path, request.to, **_options(explorer, source, request))
        report.notes = [text.replace(f"{folder}{os.sep}", "") for text in report.notes]
        if len(list(folder.iterdir())) > 1:
            path = Path(shutil.make_archive(str(folder), "zip", folder))
        return download(path.read_bytes(), path.name, _TYPES.get(path.suffix, "application/octet-stream"))


def _options(explorer: Explorer, source: Served, request: messages.ExportRequest) -> dict[str, Any]:
    options, holds = explorer.options(request), _holds(request.to)
    if holds == "rules":
        if request.top or request.all:
            raise WordkinError(
                f"top and all do not apply to {request.to}, which holds the review's rules alone."
            )
        return options | {"review": explorer.review}
    if not request.all:
        reviewed = dict.fromkeys(word for word, _ in explorer.review.decisions())
        options["words"] = [*reviewed, *source.scorer.words[: request.top]]
        if not options["words"]:
            raise WordkinError("No word has been reviewed yet. Review one, or add the most frequent words.")
    if holds == "rows":
        return options
    query = source.scorer.using(**request.options)
    note(f"Neighbours from {source.name}, scoring: {query.name}.")
    if FORMATS[request.to].labelled and has_relations(query):
        options["encoder"] = explorer.encoder  # as in the entries that the page shows
    return options | {"k": request.k, "review": explorer.review if explorer.review.path.exists() else None}
