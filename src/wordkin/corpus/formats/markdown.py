"""Markdown (CommonMark, with tables): a document in each file, without its code, images and link targets."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from wordkin.corpus.formats import CorpusFormat, Document, Fields, html
from wordkin.corpus.paragraphs import Paragraph, document, within_gutenberg_markers
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_CHARACTERS = 16 << 20

_FRONT_MATTER = re.compile(
    r"(?s)\s*(---|\+\+\+) *\n((?:#[^\n]*\n|\n)*+[\w\"'-][\w \"'.-]*[:=].{0,65536}?)\n(?:\1|\.\.\.) *(?=\n|\Z)"
)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\s\[\]]+\]:?")
_HEADING = re.compile(r"\s*#{1,6} \S")
_LINK_OR_FENCE = re.compile(r"(?m)\]\([^\s()]+\)|^```")


def _documents(file: "OpenFile") -> Iterator[Document]:
    name, text = file.source.name, file.start(MAX_CHARACTERS + 2)
    if len(text) > MAX_CHARACTERS:
        raise WordkinError(
            f"{name} has over {MAX_CHARACTERS:,} characters of Markdown. Split it, or add --input-format text."
        )
    fields: Fields = {}
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        if file.wants_fields:
            fields = _fields(front[1], front[2], name)
    return document(within_gutenberg_markers(list(_paragraphs(_FOOTNOTE_MARK.sub("", text), name))), fields)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"html": True})
    # No link is ever followed, so none needs checking or escaping.
    parser.validateLink, parser.normalizeLink = (lambda url: True), str  # type: ignore[method-assign, assignment]
    return parser


def _paragraphs(text: str, name: str) -> Iterator[Paragraph]:
    for block in _parser().parse(text):
        if block.type == "inline":
            yield block.map[0] + 1, _inline_text(block.children)
        elif block.type == "html_block":
            for line, paragraph in html.paragraphs(html.tree(block.content, name)):
                yield block.map[0] + line, paragraph


def _inline_text(tokens: list[Any]) -> str:
    parts, is_address = [], False
    for token in tokens:
        if token.type in ("text", "code_inline") and not is_address:
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "image" or token.content[:3].lower() == "<br":
            parts.append(" ")
        is_address = token.type == "link_open" and token.markup == "autolink"
    return "".join(parts)


def _fields(fence: str, front_matter: str, name: str) -> Fields:
    import yaml

    try:
        if fence == "+++":
            return tomllib.loads(front_matter)
        # With aliases, a few lines can stand for millions of values.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(front_matter, yaml.BaseLoader)):
            raise ValueError("it uses an alias")
        fields = yaml.load(front_matter, yaml.BaseLoader)  # every value stays the text that was typed
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:100]
        raise WordkinError(f"{name}: its front matter cannot be read ({cause}). Mend it.") from None
    return fields if isinstance(fields, dict) else {}


def _is_markdown(start: str) -> bool:
    """`#` alone may start a comment, a hashtag or a shell session."""
    return bool(_FRONT_MATTER.match(start) or (_HEADING.match(start) and _LINK_OR_FENCE.search(start)))


FORMATS = [
    CorpusFormat(
        name="markdown",
        extensions=(".md", ".markdown"),
        called="Markdown",
        documents=_documents,
        recognises=_is_markdown,
        slow=True,
    )
]
