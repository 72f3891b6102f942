"""`study measures`: the experiments that Mohammad and Hirst call for, on one corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from wordkin.corpus.sources import Corpus
from wordkin.errors import check_integer
from wordkin.io.output import PathLike
from wordkin.scorers.network import WordNet
from wordkin.settings import MAX_WINDOW
from wordkin.studies.arguments import described_options, local_paths, open_wordnet, read_gold, split_options
from wordkin.studies.findings import METHOD
from wordkin.studies.material import Material
from wordkin.studies.mohammad_hirst.gold import Gold
from wordkin.studies.mohammad_hirst.indirect import Tasks
from wordkin.studies.mohammad_hirst.inquiry import Inquiry
from wordkin.studies.mohammad_hirst.spaces import Spaces
from wordkin.studies.mohammad_hirst.variants import WINDOW
from wordkin.studies.plots import require_matplotlib
from wordkin.studies.report import Study, listed, publish, report_files
from wordkin.studies.steps import open_steps


@dataclass(frozen=True, kw_only=True)
class Settings:
    window: int = 5
    min_count: int = 5
    indirect: bool = True

    def __post_init__(self) -> None:
        check_integer("window", self.window, 1, MAX_WINDOW)
        check_integer("min_count", self.min_count, 1)


def study_measures(
    corpus: Corpus,
    output: PathLike,
    *,
    wordnet: PathLike | WordNet,
    gold: PathLike | Iterable[PathLike],
    score_column: str | int | None = None,
    ic: PathLike | None = None,
    threads: int | None = None,
    force: bool = False,
    **options: Any,
) -> Study:
    """Try every measure and weighting, test the open questions of Mohammad and Hirst (2005), and write a
    report into the folder `output`. `gold` has rated pairs, and may have labelled relations such as BLESS.

    The other options are those of `wordkin study measures`, such as `window=2`, `indirect=False` or
    `parser="en_core_web_sm"`. A run that was interrupted goes on where it stopped. A finished report is
    replaced only with `force`.
    """
    require_matplotlib()
    settings, reading = split_options(Settings, options)
    folder = Path(output).expanduser()
    outputs = report_files(folder, force=force)
    data = read_gold(partial(Gold.read, gold, score_column), reading)
    net, net_identity = open_wordnet(wordnet, ic)
    material = Material.open(corpus, threads=threads, **reading)
    with open_steps(folder, [*material.inputs, *local_paths(wordnet, ic, *data.given)]) as steps:
        material = material.parsed_into(steps.folder)
        spaces = Spaces.of(material, net.language, window=settings.window, min_count=settings.min_count)
        inquiry = Inquiry(steps, spaces, net, net_identity, data)
        judge, tokens = inquiry.judge(), inquiry.size(WINDOW)["tokens"]
        sections = list(inquiry.sections(judge))
        if settings.indirect:
            sections += Tasks(steps, spaces, net, net_identity, tokens).sections()
        return publish(
            outputs,
            title="Distributional measures, tested",
            lead="The open questions of Mohammad and Hirst (2005), Distributional Measures as Proxies for Semantic "
            f"Relatedness, on {tokens:,} tokens and the ratings of {listed(rated.name for rated in data.sets)}. "
            "Unless an answer says otherwise, its figures are mean Spearman correlations with those ratings.",
            notes=list(inquiry.notes(judge)),
            sections=sections,
            settings=[
                *material.described,
                ("wordnet", net.title),
                ("ic", ic or "the wordnet's own"),
                *(("gold", one) for one in data.given),
                *([] if score_column is None else [("score_column", score_column)]),
                *vars(settings).items(),
                ("tests", METHOD),
                *_models(inquiry),
            ],
        )


def _models(inquiry: Inquiry) -> Iterator[tuple[str, str]]:
    for context, options in inquiry.spaces.options.items():
        size = "{words:,} words, {contexts:,} contexts".format(**inquiry.size(context))
        yield f"{context} model", f"{described_options(options)}; {size}"
