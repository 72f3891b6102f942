"""Entries as a file: a table for a program, a thesaurus for a tool, or a page or a workbook for a colleague."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

import wordkin
from wordkin import kwargs
from wordkin.errors import WordkinError, check_integer, printable, word_list
from wordkin.exports.articles import Article, Compiler, as_table
from wordkin.exports.export import FORMATS, format_of
from wordkin.exports.labelled import Labelled
from wordkin.exports.tabular import TYPES
from wordkin.io.output import Outputs
from wordkin.io.paths import PathLike, user_path
from wordkin.io.table_files import TableFile
from wordkin.options import declared, flag, with_options
from wordkin.relations.relations import Relations
from wordkin.results import Table, write_table
from wordkin.runtime.progress import note
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import MAX_K, ArticleOptions, EntryFileOptions, EntryOptions

MAX_ARTICLES = 2000  # each takes a look at the corpus

_PAGES, _TABLES, _THESAURI = (".html", ".htm"), (".tsv", ".csv", ".parquet", ".pq"), (".ttl", ".dat")
_DOCUMENTS = (*_PAGES, ".xlsx")
_TAKEN_BY = {"base": (".ttl",), "language": (".ttl",), "title": _PAGES} | dict.fromkeys(
    declared(ArticleOptions), _DOCUMENTS
)


@with_options
def save_entries(  # type: ignore[misc]
    space: Scorer | PathLike,
    path: PathLike,
    words: Iterable[str] | None = None,
    k: int = 10,
    *,
    force: bool = False,
    **options: Unpack[kwargs.EntryFileOptions],
) -> None:
    """Write the entries of `words`, or of the `top` most frequent, in the format that the file's name ends in.

    `.html` is one page and `.xlsx` a workbook, with each word's senses, and synonyms, opposites, collocates and
    examples under each. `.tsv`, `.csv` and `.parquet` hold the table of `entries`. `.ttl` is SKOS, and `.dat`
    LibreOffice's thesaurus.
    """
    check_integer("k", k, 1, MAX_K)
    space, target = as_scorer(space).require_space("An entry"), user_path(path)
    if isinstance(words, os.PathLike):
        options["words"], words = words, None
    chosen, ending = EntryFileOptions.pick(options), target.suffix.lower()
    _check(target, chosen)
    relations = space.relations(**chosen.keywords(EntryOptions))
    heads = relations.query.heads[: chosen.top] if words is None else word_list(words, "words")
    if ending in _DOCUMENTS and len(heads) > MAX_ARTICLES:
        raise WordkinError(
            f"A page or a workbook takes up to {MAX_ARTICLES:,} words, not {len(heads):,}. "
            "Name fewer, or write the entries without senses and examples as .csv."
        )
    corpus = [chosen.corpus] if isinstance(chosen.corpus, str | os.PathLike) else chosen.corpus or ()
    inputs = [*relations.files, *corpus]
    targets = FORMATS["mythes"].paths(target) if ending == ".dat" else [target]
    outputs = Outputs(*targets, force=force, inputs=inputs)
    if ending in _DOCUMENTS:
        compiler = Compiler(space, relations, k, chosen)
        articles = compiler.articles(heads)
    with outputs.writing() as scratch:
        if ending in _PAGES:
            scratch[0].write_text(_page(space, articles, compiler.lacking, chosen), encoding="utf-8")
        elif ending in _THESAURI:
            _write_thesaurus(relations, heads, k, scratch, chosen)
        elif ending in _TABLES:
            _write_table(relations.entries(heads, k), scratch[0], ending)
        else:
            _write_table(_for_a_workbook(articles, compiler.lacking), scratch[0], ending)
    note(f"Wrote the entries to {', '.join(map(str, targets))}.")


def _check(target: Path, options: EntryFileOptions) -> None:
    ending = target.suffix.lower()
    if ending not in (*_DOCUMENTS, *_TABLES, *_THESAURI):
        raise WordkinError(
            f"The name {target} does not say a format of entries. End it in .html or .xlsx for a reader "
            "(a browser prints the page as PDF), .tsv, .csv or .parquet for a table, "
            ".ttl for SKOS or .dat for LibreOffice."
        )
    for name in options.keywords():
        if ending not in (endings := _TAKEN_BY.get(name, (ending,))):
            takers = " and ".join(each for each in endings if each != ".htm")
            raise WordkinError(f"{flag(name)} applies to {takers}, not to {ending}.")


def _write_table(table: Table, path: Path, ending: str) -> None:
    if ending == ".tsv":  # for programs, so every word is exact
        with path.open("w", encoding="utf-8", newline="") as file:
            write_table(table, file)
    elif ending in (".csv", ".xlsx"):
        TableFile(path, force=True).write(table)
    else:
        import pyarrow as pa
        import pyarrow.parquet as pq

        pq.write_table(
            pa.table(table.columns, pa.schema((name, TYPES[name]) for name in table.columns)), path
        )


def _write_thesaurus(
    relations: Relations, heads: Iterable[str], k: int, paths: list[Path], options: EntryFileOptions
) -> None:
    to = FORMATS[str(format_of(paths[0]))]
    asked = [relations.query.resolve(word) or _written(relations, word) for word in heads]
    own: dict[str, Any] = {name: value for name, value in options.keywords().items() if name in to.options}
    to.write(Labelled(relations.query, k, relations, list(dict.fromkeys(asked))), *paths, **own)


def _written(relations: Relations, phrase: str) -> str:
    """The head word that a phrase with no row gets. An unknown one is an error."""
    return next(iter(relations.synonyms([phrase], 1)))


def _for_a_workbook(articles: list[Article], lacking: str | None) -> Table:
    table = as_table(articles)
    return (
        Table.from_rows([*table, {"kind": "note", "item": lacking}], list(table.columns))
        if lacking
        else table
    )


def _page(space: Space, articles: list[Article], lacking: str | None, options: EntryFileOptions) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wordkin", "exports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = printable
    model = space.model
    words = [article.word for article in articles]
    return environment.get_template("entries.html.jinja").render(
        title=options.title or (", ".join(words) if len(words) <= 5 else f"Entries for {len(words):,} words"),
        articles=articles,
        lacking=lacking,
        model=model.path.name if model.path else None,
        language=model.settings.reading.language,
        version=wordkin.__version__,
    )
