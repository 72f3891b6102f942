"""`study measures`: the experiments that Mohammad and Hirst call for, on one corpus."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from wordkin import kwargs
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError
from wordkin.evaluation.datasets import encoding_of
from wordkin.evaluation.evaluate import implied_protocol
from wordkin.evaluation.gold import read_rated_pairs, read_relations
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table
from wordkin.runtime.progress import stage
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.settings import MeasureStudyOptions, MeasureStudySettings
from wordkin.studies.findings import METHOD, Section, listed
from wordkin.studies.material import Material, described_options, local_paths, open_wordnet
from wordkin.studies.mohammad_hirst.anti_collocations import (
    anti_collocations,
    cosines_without,
    synonym_ranks,
    without_name,
)
from wordkin.studies.mohammad_hirst.dissimilar import dissimilar
from wordkin.studies.mohammad_hirst.indirect import NO_PARSE, Tasks
from wordkin.studies.mohammad_hirst.judge import LEAST_IN_SET, Judge, RatedSet
from wordkin.studies.mohammad_hirst.overview import complement, overview, rankings
from wordkin.studies.mohammad_hirst.questions import questions
from wordkin.studies.mohammad_hirst.scorings import (
    COMPARED,
    FEW_RELATIONS,
    SYNTAX,
    WINDOW,
    PairScorer,
    Spaces,
    variant,
    variants,
)
from wordkin.studies.plots import require_matplotlib
from wordkin.studies.publishing import Study, publish, report_files
from wordkin.studies.steps import Saved, Steps, open_steps


@with_options
def study_measures(
    corpus: Corpus,
    output: PathLike,
    *,
    wordnet: PathLike | WordNet,
    gold: PathLike | Iterable[PathLike],
    force: bool = False,
    **options: Unpack[kwargs.MeasureStudyOptions],
) -> Study:
    """Try every measure and weighting, test the open questions of Mohammad and Hirst (2005), and write a
    report into the folder `output`. `gold` has rated pairs, and may have labelled relations such as BLESS.

    A run that was interrupted goes on where it stopped. A finished report is replaced only with `force`.
    """
    require_matplotlib()
    chosen, settings = MeasureStudyOptions.pick(options), MeasureStudySettings.pick(options)
    score_column, ic = chosen.score_column, chosen.ic
    folder = Path(output).expanduser()
    outputs = report_files(folder, force=force)
    data = Gold.read(gold, score_column, chosen.encoding)
    net, net_identity = open_wordnet(wordnet, ic)
    material = Material.open(corpus, chosen, chosen.threads)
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


def _models(inquiry: "Inquiry") -> Iterator[tuple[str, str]]:
    for context, options in inquiry.spaces.options.items():
        size = "{words:,} words, {contexts:,} contexts".format(**inquiry.size(context))
        yield f"{context} model", f"{described_options(options)}; {size}"


@dataclass(frozen=True)
class Gold:
    """Rated sets over one list of pairs, and labelled relations."""

    given: list[PathLike]
    pairs: list[tuple[str, str]]  # those of all rated sets, each once
    sets: list[RatedSet]
    relations: Table | None

    @classmethod
    def read(
        cls, gold: PathLike | Iterable[PathLike], score_column: str | int | None, encoding: str
    ) -> "Gold":
        given = [gold] if isinstance(gold, str | os.PathLike) else list(gold)
        kinds = [implied_protocol(one, encoding) for one in given]
        rated = [one for one, kind in zip(given, kinds, strict=True) if kind == "pairs"]
        labelled = [one for one, kind in zip(given, kinds, strict=True) if kind == "direction"]
        if others := [one for one in given if one not in rated + labelled]:
            raise WordkinError(
                f"{others[0]} holds neither rated pairs nor labelled relations. Leave it out of --gold."
            )
        if not rated:
            raise WordkinError("--gold needs rated pairs: a file, or a set such as simlex999.")
        if len(labelled) > 1:
            raise WordkinError(f"{labelled[0]} and {labelled[1]} both hold labelled relations. Give one.")
        read = [
            read_rated_pairs(one, score_column=score_column, encoding=encoding_of(one, encoding))
            for one in rated
        ]
        name, times = Counter(each.name for each in read).most_common(1)[0]
        if times > 1:
            raise WordkinError(f"--gold has {times} sets called {name}. Give each once, under its own name.")
        places: dict[tuple[str, str], int] = {}
        sets = [
            RatedSet(
                each.name,
                np.array([places.setdefault(pair, len(places)) for pair in each.pairs]),
                each.ratings,
            )
            for each in read
        ]
        relations = None
        if labelled:
            relations = read_relations(labelled[0], encoding=encoding_of(labelled[0], encoding))
        return cls(given, list(places), sets, relations)


@dataclass(frozen=True)
class Inquiry:
    """The steps and sections that rest on the gold data."""

    steps: Steps
    spaces: Spaces
    net: WordNet
    net_identity: str
    gold: Gold

    @property
    def contexts(self) -> list[str]:
        return list(self.spaces.options)

    def size(self, context: str) -> Saved:
        def measure(space: Space) -> Saved:
            return {
                "tokens": space.model.summary["tokens"],
                "words": len(space.words),
                "contexts": len(space.contexts),
            }

        return self._step("size", context, measure)

    def judge(self) -> Judge:
        """Every scoring of the rated pairs."""
        pairs = self.gold.pairs
        scorer = PairScorer(self.steps, self.spaces, pairs)
        kinds = [*self.contexts, FEW_RELATIONS] if SYNTAX in self.contexts else self.contexts
        judge = Judge(pairs, self.gold.sets, scorer.in_corpus(v for kind in kinds for v in variants(kind)))
        if not self._sets_used(judge):
            raise WordkinError(
                f"The corpus has the words of under {LEAST_IN_SET} pairs of any rated set. "
                "Use gold data in its language, lower --min-count, or add text."
            )
        with stage("Scoring by the wordnet and by concepts"):
            judge.scores |= scorer.in_wordnet(self.net, self.net_identity)
            judge.scores |= scorer.by_concepts(self.net, self.net_identity)

        def without(space: Space) -> Saved:
            return {"scores": cosines_without(space.model, pairs)}

        for context in self.contexts:
            judge.scores[without_name(context)] = self._step(("without", pairs), context, without)["scores"]
        return judge

    def notes(self, judge: Judge) -> Iterator[str]:
        if SYNTAX not in self.contexts:
            yield "The corpus has no parse, so syntactic contexts are missing. Give CoNLL-U, or add --parser."
        if unused := [rated.name for rated in judge.sets if rated.name not in self._sets_used(judge)]:
            yield f"Left out, as the corpus has the words of under {LEAST_IN_SET} of the pairs: {listed(unused)}."

    def sections(self, judge: Judge) -> Iterator[Section]:
        yield overview(judge, self.contexts)
        asked = list(questions(self.contexts))
        with stage("Testing", len(asked)) as advance:
            for question in asked:
                section = Section(question.name, question.text, "" if question.contrasts else NO_PARSE)
                section.parts.append(question.method)
                judge.answer(section, question.contrasts)
                yield section
                advance(1)
        ranks = partial(synonym_ranks, net=self.net, threads=self.spaces.material.threads)
        yield anti_collocations(
            judge, {c: self._step(("synonyms", self.net_identity), c, ranks) for c in self.contexts}
        )
        yield self._dissimilar()
        yield rankings(judge, self.contexts)
        yield complement(judge)

    def _step(self, key: object, context: str, work: Callable[[Space], Saved]) -> Saved:
        return self.steps.run((key, self.spaces.identity(context)), lambda: work(self.spaces[context]))

    def _sets_used(self, judge: Judge) -> set[str]:
        covered = judge.covered(variant(context, "cosine").name for context in self.contexts)
        return {rated.name for rated in judge.within(covered)}

    def _dissimilar(self) -> Section:
        if (relations := self.gold.relations) is None:
            return dissimilar(None, {}, self.contexts)
        pairs = list(zip(relations["concept"], relations["relatum"], strict=True))
        usual = [variant(context, measure) for context in self.contexts for measure in COMPARED]
        return dissimilar(
            relations, PairScorer(self.steps, self.spaces, pairs).in_corpus(usual), self.contexts
        )
