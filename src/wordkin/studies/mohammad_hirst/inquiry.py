"""The steps and sections of the study that rest on its gold data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from wordkin.errors import WordkinError
from wordkin.runtime.progress import stage
from wordkin.scorers.network import WordNet
from wordkin.scorers.space import Space
from wordkin.studies.mohammad_hirst import removal
from wordkin.studies.mohammad_hirst.anti import anti_collocations, without_name
from wordkin.studies.mohammad_hirst.catalogue import questions
from wordkin.studies.mohammad_hirst.complement import complement
from wordkin.studies.mohammad_hirst.dissimilar import dissimilar
from wordkin.studies.mohammad_hirst.gold import Gold
from wordkin.studies.mohammad_hirst.indirect import NO_PARSE
from wordkin.studies.mohammad_hirst.judge import LEAST_IN_SET, Judge
from wordkin.studies.mohammad_hirst.overview import overview, rankings
from wordkin.studies.mohammad_hirst.scores import PairScorer
from wordkin.studies.mohammad_hirst.spaces import Spaces
from wordkin.studies.mohammad_hirst.variants import COMPARED, FEW_RELATIONS, SYNTAX, variant, variants
from wordkin.studies.report import Section, listed
from wordkin.studies.steps import Saved, Steps


@dataclass(frozen=True)
class Inquiry:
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
        kinds = self.contexts + [FEW_RELATIONS] * (SYNTAX in self.contexts)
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
            return {"scores": removal.cosines_without(space.model, pairs)}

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
        ranks = partial(removal.synonym_ranks, net=self.net, threads=self.spaces.material.threads)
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
