"""A judged search collection in the layout of BEIR or TREC: documents, queries, and which answers which."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordkin.errors import WordkinError, counted, some_of
from wordkin.io.paths import PathLike, read_text, user_path, without_compression
from wordkin.io.tables import read_table
from wordkin.runtime.progress import note
from wordkin.search.queries import PRODUCT_IDS, is_json, json_records, read_topics, record_id

# What a file holds, by a word in its own name or its folder's. The first that fits holds.
_ROLES = {
    "judgments": re.compile("qrel|judg|rating"),
    "queries": re.compile("quer|topic"),
    "documents": re.compile("corpus|doc|collection"),
}
_NAMED_LIKE = {"judgments": "qrels.tsv", "queries": "queries.jsonl", "documents": "corpus.jsonl"}
_QUERY = ("query-id", "qid", "query", "topic", "query-text")
_DOCUMENT = ("corpus-id", "doc-id", "docno", "document", "document-id", *PRODUCT_IDS)
_TEXTS = ("title", "text", "contents")
_GRADE = ("score", "relevance", "grade", "rating", "rel", "label")
_TREC_DOCUMENT = re.compile(r"(?is)<doc>.*?<docno>\s*(.*?)\s*</docno>(.*?)</doc>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


@dataclass(frozen=True)
class Collection:
    name: str
    documents: dict[str, str]
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]  # for each query that has a relevant document


def read_collection(
    paths: Sequence[PathLike],
    *,
    queries: PathLike | None,
    corpus: Sequence[PathLike],
    encoding: str,
    fields: Sequence[str] = (),
) -> Collection:
    """From a folder, or from the files themselves. `corpus` stands in for documents that are not among them.

    `fields` hold text, beside a title. Judgments may give the queries themselves, in place of ids.
    """
    files = _by_role(paths, queries is not None)
    files["queries"] = [queries] if queries is not None else files["queries"]
    files["documents"] = files["documents"] or list(corpus)
    # BEIR keeps judgments for training beside those for the test.
    tests = [file for file in files["judgments"] if "test" in Path(file).name.lower()]
    files["judgments"] = tests or files["judgments"]
    for role, found in files.items():
        if not found and role != "queries":
            raise _missing(role, paths)
        if len(found) > 1 and role != "documents":
            raise WordkinError(
                f"The {role} could be {' or '.join(map(str, found[:2]))}. Name the files, not their folder."
            )
    judged = _judgments(files["judgments"][0], encoding)
    if files["queries"]:
        asked = read_topics(files["queries"][0], encoding)
    elif any(not re.search(r"\d", query) or " " in query for query in judged):  # unlike ids
        asked = {query: query for query in judged}
    else:
        raise _missing("queries", paths)
    listed = [document for file in files["documents"] for document in _documents(file, encoding, fields)]
    if len(documents := dict(listed)) < len(listed):
        twice = Counter(key for key, _ in listed).most_common(1)[0][0]
        raise WordkinError(f"Two documents have the id {twice!r}. Give each its own.")
    judged = {query: grades for query, grades in judged.items() if max(grades.values()) > 0}
    _check_found("query", list(judged), asked, files["judgments"][0])
    judged = {query: judged[query] for query in asked if query in judged}
    _check_found(
        "document", list({d: 0 for q in judged for d in judged[q]}), documents, files["judgments"][0]
    )
    first = user_path(paths[0]).resolve()
    return Collection((first if first.is_dir() else first.parent).name, documents, asked, judged)


def _missing(role: str, paths: Sequence[PathLike]) -> WordkinError:
    return WordkinError(
        f"Found no {role} in {', '.join(map(str, paths))}. Give a file with a name like {_NAMED_LIKE[role]}."
    )


def _by_role(paths: Sequence[PathLike], has_queries: bool) -> dict[str, list[PathLike]]:
    files: dict[str, list[PathLike]] = {role: [] for role in _ROLES}
    for path in map(user_path, paths):
        if not path.exists():
            raise WordkinError(f"{path} does not exist. Give a folder with queries, judgments and documents.")
        inside = sorted([*path.glob("*"), *path.glob("*/*")]) if path.is_dir() else [path]
        for file in inside:
            names = (file.relative_to(path) if path.is_dir() else Path(file.name)).parts
            if not file.is_file() or names[-1].startswith(".") or names[0].endswith(".wk"):
                continue
            roles = (role for name in names for role, word in _ROLES.items() if word.search(name.lower()))
            if role := next(roles, None):
                files[role].append(file)
            elif file == path:
                is_judgments = has_queries or "qrels" in file.resolve().parent.name
                files["judgments" if is_judgments else "documents"].append(file)
    return files


def _check_found(kind: str, ids: list[str], known: dict[str, str], judgments: PathLike) -> None:
    if not ids:
        raise WordkinError(f"{judgments} calls no document relevant. A grade above 0 does.")
    if missing := [key for key in ids if key not in known]:
        problem = f"{judgments} names {counted(len(missing), f'unknown {kind} id')}: {some_of(missing)}."
        if len(missing) == len(ids):
            raise WordkinError(f"{problem} It must use ids such as {some_of(list(known)[:2])}.")
        note(problem)


def _judgments(path: PathLike, encoding: str) -> dict[str, dict[str, int]]:
    """BEIR's rows have a query, a document and a grade. TREC's have an unused column after the query."""
    sheet = read_table(path, columns=3, headings=(*_QUERY, *_DOCUMENT, *_GRADE), encoding=encoding)
    last = len(sheet.columns) - 1
    found = sheet.find(*_QUERY), sheet.find(*_DOCUMENT), sheet.find(*_GRADE)
    query, document, grade = (
        a if a is not None else b for a, b in zip(found, (0, last - 1, last), strict=True)
    )
    judged: dict[str, dict[str, int]] = {}
    rows = zip(sheet.words(query), sheet.words(document), sheet.numbers(grade), strict=True)
    for row, (asked, answer, value) in enumerate(rows):
        if value != int(value) or abs(value) > 1000:
            raise sheet.error(row, f"the grade {value:g} is no whole number up to 1,000. Round the grades.")
        judged.setdefault(asked, {})[answer] = int(value)
    return judged


def _documents(path: PathLike, encoding: str, fields: Sequence[str]) -> Iterator[tuple[str, str]]:
    text = read_text(path, encoding=encoding)
    if is_json(text):
        for place, record in json_records(text, str(path)):
            texts = [record[name] for name in dict.fromkeys((*_TEXTS, *fields)) if name in record]
            if not texts:
                raise WordkinError(f"{place}: the record needs a field 'text' or 'title'.")
            yield record_id(record, place), " ".join(str(text) for text in texts if text is not None)
    elif text.lstrip()[:1] == "<" and (marked := _TREC_DOCUMENT.findall(text)):
        yield from ((key, html.unescape(_TAG.sub(" ", body))) for key, body in marked)
    elif without_compression(path).suffix.lower() in (".tsv", ".csv", ".xlsx"):
        ids = ("id", *_DOCUMENT)
        sheet = read_table(path, headings=(*ids, *_TEXTS, *fields), encoding=encoding)
        key = sheet.find(*ids) or 0
        others = [column for column in range(len(sheet.columns)) if column != key]
        texts = [sheet.columns[column] for column in sheet.under(*_TEXTS, *fields) or others]
        yield from zip(sheet.words(key), map(" ".join, zip(*texts, strict=True)), strict=True)
    else:
        raise WordkinError(
            f"The documents of {path} have no ids. Give corpus.jsonl with '_id' and 'text', a table, or TREC's <DOC>s."
        )
