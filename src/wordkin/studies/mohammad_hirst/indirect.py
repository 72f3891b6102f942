"""The four indirect protocols (§2.6, §5 and §6.5): measures are judged by the tasks that use them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any

from wordkin.errors import WordkinError
from wordkin.evaluation import bigrams, spelling
from wordkin.evaluation.disambiguation import Disambiguation
from wordkin.evaluation.nouns import frequent_nouns
from wordkin.evaluation.protocol import Protocol, Trial
from wordkin.evaluation.pseudowords import PseudoWords
from wordkin.evaluation.report import summarize
from wordkin.runtime.progress import stage
from wordkin.scorers.concepts import Concepts
from wordkin.scorers.network import WordNet
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.studies.arguments import Options
from wordkin.studies.material import Material
from wordkin.studies.mohammad_hirst.scores import CONCEPT_MEASURES, wordnet_name
from wordkin.studies.mohammad_hirst.spaces import Spaces
from wordkin.studies.mohammad_hirst.tasks import answer_task
from wordkin.studies.mohammad_hirst.variants import OWN, WINDOW
from wordkin.studies.report import Section
from wordkin.studies.steps import Saved, Steps

NO_PARSE = "The data cannot tell: this takes a parse. Give CoNLL-U, or add --parser."

_SPELLING_MEASURES = ("cosine", "lin", "jsd", "skew")
_WORDNET_MEASURES = ("path", "wup", "resnik", "jc", "lin-ic")
_SPELLING_NOUNS = 5_000
_RUN = 4  # stretches are held out in runs, so that most of a document goes together

Scorers = Mapping[str, tuple[Callable[[], Scorer], Options]]  # by name, each with its options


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
        return self._from_counts(section, PseudoWords, {"relations": "obj", "pos": "NOUN"})

    def _bigrams(self) -> Section:
        section = Section("bigrams", "Which measure estimates unseen bigrams best?")
        section.parts.append(
            "Dagan, Pereira and Lee (1994). A fifth of the bigrams are held out. Those that were never seen are "
            "estimated from the first word's neighbours."
        )
        options = {"window": 1, "side": "right", "max_contexts": bigrams.SECOND_WORDS}
        return self._from_counts(section, bigrams.UnseenBigrams, options)

    def _from_counts(self, section: Section, kind: Any, options: Options) -> Section:
        material, options = (
            self.spaces.material,
            {**options, "min_count": self.spaces.options[WINDOW]["min_count"]},
        )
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
            return stretch // _RUN % period == period - 1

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
            return {"values": trial.values, "figures": summarize(protocol(), trial)}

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
        answer_task(section, kind, trials, baselines)
        return section


def _built(material: Material, options: Options) -> Space:
    return dict(material.build({"": options}))[""]
