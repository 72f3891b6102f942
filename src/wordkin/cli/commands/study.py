"""The two papers' experiments: `study contexts` and `study measures`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from wordkin.cli.app import app
from wordkin.cli.options import EncodingOption
from wordkin.cli.printing import Format, FormatOption, chosen, print_table
from wordkin.errors import printable
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.studies.report import Study

study = Typer(no_args_is_help=True, rich_markup_mode=None, help="Run a paper's experiments on your corpus.")
app.add_typer(study, name="study")

Corpus = Annotated[list[str], Argument(metavar="CORPUS...", help="Files or folders, of CoNLL-U or text.")]
Output = Annotated[
    str, Option("--output", "-o", metavar="FOLDER", help="For the report. Give it again to resume.")
]
Wordnet = Annotated[str, Option(metavar="PATH_OR_ID", help="A wordnet in the corpus's language.")]
MinCount = Annotated[int, Option(metavar="N", help="Leave out words seen fewer times.")]
Parser = Annotated[str | None, Option(metavar="MODEL", help="Parse text with this spaCy model.")]
Document = Annotated[str | None, Option(metavar="UNIT", help="In plain text: line, paragraph or file.")]
TextField = Annotated[str | None, Option(metavar="NAME", help="The column that holds the text.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use (one for each core).")]
Force = Annotated[bool, Option("--force", help="Replace the folder's report and results.")]


class _ManyGoldFiles(TyperCommand):
    """Reads `--gold a b` as `--gold a --gold b`, which is what a shell makes of `--gold *.tsv`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            follows_gold = spelled[-2:-1] == ["--gold"] or "".join(spelled[-1:]).startswith("--gold=")
            spelled += ["--gold", argument] if follows_gold and not argument.startswith("-") else [argument]
        return super().parse_args(ctx, spelled)


@study.command()
def contexts(
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    norms: Annotated[str | None, Option(metavar="FILE", help="Association norms, or eat.")] = None,
    nouns: Annotated[int, Option(metavar="N", help="The most frequent nouns to study.")] = 10_000,
    k: Annotated[int, Option("-k", metavar="N", help="Neighbours of each noun.")] = 100,
    max_contexts: Annotated[int, Option(metavar="N", help="The most frequent contexts to keep.")] = 2_000,
    min_count: MinCount = 5,
    cut_offs: Annotated[
        bool | None, Option(help="Drop rare cells as the paper does (unless the corpus is small).")
    ] = None,
    stop_words: Annotated[
        str | None, Option(metavar="LANG|FILE", help="The stop list (that of the wordnet's language).")
    ] = None,
    weighting: Annotated[str, Option(metavar="NAME", help="Such as pmi or ppmi.")] = "pmi",
    measure: Annotated[str, Option(metavar="NAME", help="See `wordkin measures`.")] = "cosine",
    unit: Annotated[
        str | None,
        Option("--unit", metavar="UNIT", help="The document model's: document, paragraph or sentence."),
    ] = None,
    parser: Parser = None,
    document: Document = None,
    text_field: TextField = None,
    encoding: EncodingOption = "utf-8",
    threads: Threads = None,
    force: Force = False,
    format: FormatOption = None,
) -> None:
    """Which contexts find similar words, and which find related ones (Peirsman 2008)."""
    options = {name: value for name, value in locals().items() if name != "format"}
    from wordkin.studies.contexts import study_contexts

    _show(study_contexts(**options), format)


@study.command(cls=_ManyGoldFiles)
def measures(
    corpus: Corpus,
    output: Output,
    wordnet: Wordnet,
    gold: Annotated[list[str], Option(metavar="FILE...", help="Rated pairs and BLESS: files or known sets.")],
    score_column: Annotated[str | None, Option(metavar="NAME", help="The column of the ratings.")] = None,
    window: Annotated[int, Option(metavar="N", help="The window to set against syntax.")] = 5,
    min_count: MinCount = 5,
    ic: Annotated[
        str | None, Option(metavar="FILE|MODEL", help="Information content for the wordnet.")
    ] = None,
    indirect: Annotated[bool, Option(help="Run the four indirect protocols too.")] = True,
    parser: Parser = None,
    document: Document = None,
    text_field: TextField = None,
    encoding: EncodingOption = "utf-8",
    threads: Threads = None,
    force: Force = False,
    format: FormatOption = None,
) -> None:
    """Every measure and weighting, and the open questions of Mohammad and Hirst (2005)."""
    options = {name: value for name, value in locals().items() if name != "format"}
    from wordkin.studies.measures import study_measures

    _show(study_measures(**options), format)


def _show(found: "Study", format: Format | None) -> None:
    if chosen(format) == Format.table:
        import shutil
        import textwrap

        width = min(shutil.get_terminal_size().columns, 110)
        for question, answer in found.answers.rows():
            wrapped = textwrap.indent(textwrap.fill(answer, width - 2), "  ")
            print(printable(f"{question}\n{wrapped}\n"))
    else:
        print_table(found.answers, format)
    for text in found.notes:
        note(text)
    note(f"Wrote {found.report} and {found.report.with_name('results.tsv')}.")
