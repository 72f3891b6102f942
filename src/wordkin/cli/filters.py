"""The filters on a thesaurus, declared once for every command that lists one."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from wordkin.cli.options import EncodingOption
from wordkin.cli.spreading import spreading

_LISTS = ("words", "among", "exclude")


@dataclass(frozen=True)
class FilterOptions:
    top: Annotated[int | None, Option(metavar="N", help="Only this many of the most frequent words.")] = None
    min_frequency: Annotated[int | None, Option(metavar="N", help="Only words seen this often.")] = None
    words: Annotated[str | None, Option(metavar="FILE", help="A list of the head words.")] = None
    among: Annotated[str | None, Option(metavar="FILE", help="A list of the candidates.")] = None
    exclude: Annotated[str | None, Option(metavar="FILE", help="A list of words to leave out.")] = None
    fold_inflections: Annotated[
        str | None, Option(metavar="LANG", help="Leave out a word's own inflections, in this language.")
    ] = None
    mutual: Annotated[bool, Option("--mutual", help="Only words that are on each other's list.")] = False
    min_score: Annotated[float | None, Option(help="Only neighbours this similar.")] = None
    max_distance: Annotated[float | None, Option(help="Under a distance: only neighbours this near.")] = None
    encoding: EncodingOption = "utf-8"

    @property
    def files(self) -> list[str | None]:
        return [getattr(self, name) for name in _LISTS]

    def read(self) -> dict[str, Any]:
        """The keywords for `filtered_thesaurus`, with the lists read."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        del given["encoding"]
        for name in given.keys() & _LISTS:
            from wordkin.io.lists import read_word_list

            given[name] = read_word_list(given[name], encoding=self.encoding)
        return given


with_filters = spreading("filters", FilterOptions)
