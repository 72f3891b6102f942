"""Parsing raw text with spaCy, into CoNLL-U."""

import functools
import os
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, import_extra
from wordkin.runtime.processes import in_processes
from wordkin.runtime.threads import thread_count

# The parser's memory grows with its input, so a longer paragraph is cut, after a sentence if it can be.
_PASSAGE_CHARACTERS = 20_000
_BATCH_CHARACTERS = 50_000
_MAX_STRINGS = 1_000_000
_UNUSED_COMPONENTS = ["ner", "entity_linker", "entity_ruler", "textcat", "textcat_multilabel", "spancat"]

Passage = tuple[str, str]  # the comment lines that go before it, and its text


def check_parser(model: str | os.PathLike[str]) -> None:
    """Refuse a model that is missing or cannot parse."""
    _load(os.fspath(model))


def parser_labels(model: str | os.PathLike[str]) -> list[str]:
    """The relations that a model can give."""
    pipeline = _load(os.fspath(model))
    return sorted({label for name in _parsers(pipeline) for label in pipeline.pipe_labels.get(name, ())})


def _parsers(pipeline: Any) -> list[str]:
    return [name for name in pipeline.pipe_names if "token.dep" in pipeline.get_pipe_meta(name).assigns]


def to_conllu(
    documents: Iterable[str], model: str | os.PathLike[str], *, processes: int | None = None
) -> Generator[bytes, None, None]:
    """The documents' parse in UTF-8, in pieces of whole sentences. A tab or line end separates paragraphs."""
    model, processes = os.fspath(model), thread_count(processes)
    check_parser(model)
    parse = functools.partial(_parse, model=model)
    # Starting a process takes as long as parsing a few batches.
    yield from in_processes(parse, _batches(_passages(documents)), processes, "parser", items_in_process=2)


@functools.lru_cache(maxsize=1)
def _load(model: str) -> Any:
    spacy = import_extra("spacy", "parse")
    path = Path(model).expanduser()
    # An unpacked package has the pipeline one folder down.
    configs = [*path.glob("config.cfg"), *sorted(path.glob("*/config.cfg"))]
    if not configs and not spacy.util.is_package(model):
        if re.fullmatch(r"[a-z]{2,3}_\w+", model):
            raise WordkinError(
                f"spaCy's model {model} is not installed. Run: python -m spacy download {model}"
            )
        raise WordkinError(
            f"{model!r} is neither an installed spaCy model nor a folder that holds one. "
            "For English, give en_core_web_sm after running: python -m spacy download en_core_web_sm"
        )
    try:
        pipeline = spacy.load(configs[0].parent if configs else model, exclude=_UNUSED_COMPONENTS)
    except Exception as error:  # loading runs the model's own code
        reason = str(error).strip().partition("\n")[0]
        raise WordkinError(f"spaCy cannot load {model}: {reason}") from error
    if not _parsers(pipeline):
        raise WordkinError(f"spaCy's model {model} has no parser. Use one that has, such as en_core_web_sm.")
    return pipeline


def _passages(documents: Iterable[str]) -> Iterator[Passage]:
    for document in documents:
        comments = "# newdoc\n"
        for paragraph in re.finditer(r"\S[^\t\n]*", document):
            comments += "# newpar\n"
            for text in _cut(paragraph[0]):
                yield comments, text
                comments = ""


def _cut(paragraph: str) -> Iterator[str]:
    start = 0
    while start < len(paragraph):
        text = paragraph[start : start + _PASSAGE_CHARACTERS]
        if start + len(text) < len(paragraph):
            found = re.match(r"(?s).*([.!?]\s|[。！？])|.*\s", text)
            text = found[0] if found else text
        start += len(text)
        if words := text.split():  # spaCy would make a token of any other white space
            yield " ".join(words)


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage[1])
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse(batch: list[Passage], model: str) -> bytes:
    pipeline = _load(model)
    lines = []
    for (comments, _), parsed in zip(batch, pipeline.pipe(text for _, text in batch), strict=True):
        lines.append(comments)
        for sentence in parsed.sents:
            lines += [
                f"# text = {sentence.text}\n",
                *(_line(word, sentence.start) for word in sentence),
                "\n",
            ]
    if len(pipeline.vocab.strings) > _MAX_STRINGS:  # a pipeline keeps every string that it has seen
        _load.cache_clear()
    return "".join(lines).encode()


def _line(word: Any, start: int) -> str:
    head = 0 if word.head.i == word.i else word.head.i - start + 1
    spacing = "" if word.whitespace_ or word.i + 1 == len(word.doc) else "SpaceAfter=No"
    fields = (
        word.text,
        word.lemma_,
        word.pos_,
        word.tag_,
        str(word.morph),
        str(head),
        word.dep_,
        "",
        spacing,
    )
    return "\t".join([str(word.i - start + 1), *(field or "_" for field in fields)]) + "\n"
