"""The four indirect protocols (§2.6, §5 and §6.5): measures are judged by the tasks that use them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import numpy as np

from wordkin import statistics
from wordkin.errors import WordkinError
from wordkin.evaluation import bigrams, pseudowords, spelling
from wordkin.evaluation.disambiguation import Disambiguation
from wordkin.evaluation.holding_out import UnseenPairs
from wordkin.evaluation.nouns import frequent_nouns
from wordkin.evaluation.protocol import Protocol, Trial
from wordkin.runtime.progress import stage
from wordkin.scorers.concepts import Concepts
from wordkin.scorers.network import WordNet
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.statistics import corrected
from wordkin.studies import plots
from wordkin.studies.findings import FEWEST, Finding, Section, figure, of_resamples, standing
from wordkin.studies.material import Keywords, Material
from wordkin.studies.mohammad_hirst.scorings import CONCEPT_MEASURES, OWN, WINDOW, Spaces, wordnet_name
from wordkin.studies.steps import Saved, Steps

NO_PARSE = "The data cannot tell: this takes a parse. Give CoNLL-U, or add --parser."

_SPELLING_MEASURES = ("cosine", "lin", "jsd", "skew")
_WORDNET_MEASURES = ("path", "wup", "resnik", "jc", "lin-ic")
_SPELLING_NOUNS = 5_000
_TOGETHER = 4  # so many stretches in a row are held out together, to keep most of a document on one side
_METRIC_NAMES = {"detection_f": "F of detection"}

Scorers = Mapping[str, tuple[Callable[[], Scorer], Keywords]]  # by name, each with its options


@dataclass(frozen=True)
class Tasks:
    steps: Steps
    spaces: Spaces
    net: WordNet
    net_identity: str
    tokens: int

    def sections(self) -> Iterator[Section]:
        yield self._pseudo_words()
        yield self._bigrams()
        yield self._spelling()
        yield self._senses()

    def _pseudo_words(self) -> Section:
        section = Section("pseudo-words", "Which measure tells a noun's real verb from a false one?")
        section.parts.append(
            "Lee (1999). A fifth of the verb-object pairs are held out. For each unseen pair, the noun's "
            "neighbours vote between its verb and another of like frequency."
        )
        if not self.spaces.material.is_parsed:
            return replace(section, answer=NO_PARSE)
        return self._from_counts(section, pseudowords.PseudoWords)

    def _bigrams(self) -> Section:
        section = Section("bigrams", "Which measure estimates unseen bigrams best?")
        section.parts.append(
            "Dagan, Pereira and Lee (1994). A fifth of the bigrams are held out. Those that were never seen are "
            "estimated from the first word's neighbours."
        )
        return self._from_counts(section, bigrams.UnseenBigrams)

    def _from_counts(self, section: Section, kind: type[UnseenPairs]) -> Section:
        material = self.spaces.material
        options = {**kind.counting, "min_count": self.spaces.options[WINDOW]["min_count"]}
        protocol = cache(lambda: kind(_built(material, options)))
        scorers = {name: (lambda: protocol().space, {"measure": name}) for name in OWN}
        return self._run(section, (material.identity, options), kind, protocol, scorers)

    def _spelling(self) -> Section:
        section = Section("spelling", "Which measure finds real-word spelling errors?")
        section.parts.append(
            "Budanitsky and Hirst (2001). In text that is held out from the window model, one noun in 200 words "
            "is replaced by a noun one edit away. A noun is flagged if it fits worse than a spelling variant does."
        )
        material, options = self.spaces.material, self.spaces.options[WINDOW]
        wanted = spelling.STRETCH * spelling.MOST_STRETCHES
        period = max(self.tokens // (2 * wanted), 5)

        def is_held_out(stretch: int) -> bool:
            return stretch // _TOGETHER % period == period - 1

        @cache
        def space() -> Space:
            with material.sample(lambda stretch: not is_held_out(stretch), self.steps.folder) as training:
                return _built(training, options)

        @cache
        def protocol() -> Protocol:
            with material.sample(is_held_out, self.steps.folder) as text:
                words = list(islice(text.words(material.wording(self.net.language)), 2 * wanted))
            return spelling.SpellingErrors(words, frequent_nouns([space()], self.net, _SPELLING_NOUNS))

        scorers = {f"{WINDOW} {name}": (space, {"measure": name}) for name in _SPELLING_MEASURES}
        return self._run(
            section, self._both, spelling.SpellingErrors, protocol, {**scorers, **self._network(pos="n")}
        )

    def _senses(self) -> Section:
        section = Section("senses", "Which measure chooses the right sense?")
        section.parts.append(
            "Patwardhan, Banerjee and Pedersen (2003). In the wordnet's own example sentences, a noun gets the "
            "sense that is most related to the words around it. The corpus takes part through its synset profiles."
        )
        concepts = cache(lambda: Concepts(self.spaces[WINDOW], self.net))
        scorers = {f"{WINDOW} {name} of synsets": (concepts, {"measure": name}) for name in CONCEPT_MEASURES}
        protocol = cache(partial(Disambiguation, self.net))
        return self._run(section, self._both, Disambiguation, protocol, {**scorers, **self._network()})

    @property
    def _both(self) -> object:
        return self.spaces.identity(WINDOW), self.net_identity

    def _network(self, **options: str) -> Scorers:
        return {
            wordnet_name(name): (lambda: self.net, {"measure": name, **options}) for name in _WORDNET_MEASURES
        }

    def _run(
        self,
        section: Section,
        identity: object,
        kind: type[Protocol],
        protocol: Callable[[], Protocol],
        scorers: Scorers,
    ) -> Section:
        """`protocol` and the scorers are only called for steps that are not done yet."""

        def saved(trial: Trial) -> Saved:
            return {"values": trial.values, "figures": protocol().summary(trial)}

        def try_out(name: str) -> Saved:
            scorer, options = scorers[name]
            return saved(protocol().trial(scorer().using(threads=self.spaces.material.threads, **options)))

        key, trials = (section.name, identity), {}
        try:
            baselines = self.steps.run(key, lambda: {"names": list(protocol().baselines())})["names"]
        except WordkinError as error:  # too little text, or a wordnet with no examples
            return replace(section, answer=f"The data cannot tell. {error}")
        with stage(section.question, len(scorers)) as advance:
            for name, (_, options) in scorers.items():
                trials[name] = self.steps.run((*key, name, options), partial(try_out, name))
                advance(1)
        for name in baselines:
            trials[name] = self.steps.run((*key, name), lambda n=name: saved(protocol().baselines()[n]))  # type: ignore[misc]
        _answer(section, kind, trials, baselines)
        return section


def _built(material: Material, options: Keywords) -> Space:
    return dict(material.build({"": options}))[""]


def _answer(
    section: Section, kind: type[Protocol], trials: Mapping[str, Saved], baselines: Sequence[str]
) -> None:
    """Each trial has its items' `values` and its own `figures`. The `baselines` are among the trials."""
    common = np.logical_and.reduce([Trial(trial["values"]).covered for trial in trials.values()])
    if (items := int(common.sum())) < FEWEST:
        section.answer = (
            f"The data cannot tell: too few {kind.items} have a score from every measure ({items})."
        )
        return
    values = {name: trial["values"][common] for name, trial in trials.items()}
    found = {name: statistics.estimate(kind.statistic, own) for name, own in values.items()}
    samples = {name: statistics.resampled(kind.statistic, own) for name, own in values.items()}
    ranked = sorted(found, key=found.__getitem__, reverse=kind.higher_is_better)
    best, *others = (name for name in ranked if name not in baselines)

    def against_best(name: str) -> Finding:
        test = of_resamples(best, name, (found[best], found[name]), samples[best] - samples[name], items)
        return replace(test, higher_is_better=kind.higher_is_better)

    tests = corrected(map(against_best, [*others, *baselines]))
    metric = _METRIC_NAMES.get(kind.metric, kind.metric)
    extreme = "highest" if kind.higher_is_better else "lowest"
    section.answer = " ".join(
        [
            f"Among the measures, {best} has the {extreme} {metric} ({figure(found[best])})"
            + standing(tests[: len(others)]),
            *(test.sentence() for test in tests[len(others) :]),
        ]
    )
    section.parts.append(
        plots.bars(
            section.name,
            f"On the {items:,} {kind.items} that all cover. Each chose its parameters on other {kind.items}.",
            ranked,
            [
                "baseline" if name in baselines else "wordnet" if name.startswith("wordnet") else "corpus"
                for name in ranked
            ],
            {f"{metric}: {extreme} is best": [found[name] for name in ranked]},
        )
    )
    for name in ranked:
        low, high = statistics.interval(samples[name])
        section.record(name, kind.metric, found[name], low=low, high=high, n=items)
        for own, value in trials[name]["figures"].items():
            if not own.startswith(kind.metric) and own != kind.items:
                section.record(name, own, value)
    own_figures = ({"scoring": name} | trials[name]["figures"] for name in ranked)
    section.show("Each one's figures on all that it covers, and its parameters", own_figures, folded=True)
    section.add_lead("measure", tests, kind.metric)
