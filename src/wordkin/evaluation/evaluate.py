"""`evaluate`: run scorers through the protocols that their gold data calls for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wordkin.errors import WordkinError, check_choice
from wordkin.evaluation import gold as reading
from wordkin.evaluation.datasets import known_set, locate
from wordkin.evaluation.protocol import Protocol
from wordkin.evaluation.rated import Ratings
from wordkin.evaluation.report import Evaluation, tabulate
from wordkin.io.lists import PAIR_HEADING_NAMES
from wordkin.io.output import PathLike
from wordkin.io.tables import read_table
from wordkin.results import Table
from wordkin.runtime.progress import stage
from wordkin.scorers.opening import WORDNET_PREFIX, as_scorer, names_wordnet
from wordkin.scorers.query import Query
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space

Given = Scorer | PathLike

FROM_CORPUS = ("pseudo-words", "bigrams")  # these build their own model
PROTOCOLS = (
    "pairs",
    "taxonomy",
    "associations",
    "agreement",
    "direction",
    *FROM_CORPUS,
    "spelling",
    "senses",
)
_TAKEN_BY = {
    "score_column": ("pairs",),
    "nouns": ("taxonomy", "associations", "agreement", "spelling"),
    "nouns_from": ("associations", "agreement", "spelling"),
    "parser": FROM_CORPUS,
}


def evaluate(
    scorers: Given | Iterable[Given] | Mapping[str, Given],
    gold: Any = (),
    *,
    protocol: str | None = None,
    measure: str | Iterable[str] | None = None,
    score_column: str | int | None = None,
    nouns: int | None = None,
    nouns_from: Given | None = None,
    parser: str | None = None,
    encoding: str = "utf-8",
    **options: Any,
) -> Evaluation:
    """Evaluate one or more scorers, each by one or more measures, on one or more gold sets.

    Gold data is a file, a known set's name, a wordnet, or rows of two words and a rating, and implies
    the protocol unless that is given. The
    measure `default` is the scorer's own. `pseudo-words` and `bigrams` take a corpus in place of scorers.
    """
    if protocol is not None:
        check_choice("protocol", protocol, PROTOCOLS)
    named = {} if protocol in FROM_CORPUS else _named(scorers)
    setup = _Setup(list(named.values()), scorers, score_column, nouns, nouns_from, parser, encoding)
    gold = reading.given_pairs(gold) or gold
    sets = _several(gold)
    if bool(sets) == (protocol in FROM_CORPUS) and protocol != "senses":
        raise WordkinError(
            f"{protocol} takes a corpus and no gold data."
            if sets
            else "Give gold data: a file, or a set such as simlex999."
        )
    jobs = [(protocol or implied_protocol(one, encoding), one) for one in sets or [None]]
    for option, takers in _TAKEN_BY.items():
        if getattr(setup, option) is not None and not any(name in takers for name, _ in jobs):
            raise WordkinError(f"--{option.replace('_', '-')} is only for: {', '.join(takers)}.")
    measures = [name.strip() for names in _several(measure or "default") for name in str(names).split(",")]
    rows: list[dict] = []
    differences: list[dict] = []
    with stage("Evaluating", len(jobs)) as advance:
        for name, one in jobs:
            task: Any = getattr(setup, name.replace("-", "_"))(one)
            scorings = _scorings(named or {"training part": task.space}, measures, options)
            trials = {(model, scoring.name): task.trial(scoring) for model, scoring in scorings}
            advance(1)
            found = tabulate(task, trials | {("", label): trial for label, trial in task.baselines().items()})
            rows, differences = rows + found[0], differences + found[1]
    result = Evaluation(Table.from_rows(rows).columns)
    result.differences = Table.from_rows(differences)
    return result


def _scorings(
    scorers: Mapping[str, Scorer], measures: list[str], options: dict[str, Any]
) -> Iterator[tuple[str, Query]]:
    """Each measure goes to the scorers that have it, and one with none of them scores in its own way.

    The other options go to the scorers of the first one's kind.
    """
    first = next(iter(scorers.values()))
    had = {"default"}.union(*(scorer.measures for scorer in scorers.values()))
    for model, scorer in scorers.items():
        own = [name for name in measures if name == "default" or name in scorer.measures or name not in had]
        given = options if type(scorer) is type(first) else {}
        for name in own or ["default"]:
            yield model, scorer.using(**given) if name == "default" else scorer.using(**given, measure=name)


def _several(given: Any) -> list[Any]:
    return (
        [given]
        if isinstance(given, str | os.PathLike | Scorer) or not isinstance(given, Iterable)
        else list(given)
    )


def _named(scorers: Any) -> dict[str, Scorer]:
    if not isinstance(scorers, Mapping):
        listed = _several(scorers)
        labels = (type(s).__name__.lower() + f" {n}" * (len(listed) > 1) for n, s in enumerate(listed, 1))
        scorers = {
            label if isinstance(s, Scorer) else str(s): s for label, s in zip(labels, listed, strict=True)
        }
    if not scorers:
        raise WordkinError("There is no scorer to evaluate.")
    return {name: as_scorer(scorer) for name, scorer in scorers.items()}


def implied_protocol(gold: Any, encoding: str) -> str:
    if isinstance(gold, reading.RatedPairs):
        return "pairs"
    if isinstance(gold, Scorer) or names_wordnet(str(gold)):
        return "taxonomy" if not isinstance(gold, Scorer) or hasattr(gold, "graph") else "agreement"
    if dataset := known_set(gold):
        return dataset.protocol
    path, _ = locate(gold)
    if str(path).lower().endswith((".net", ".zip")):
        return "associations"
    if not os.path.isfile(path):  # noqa: PTH113  (a pipe can be read only once)
        return "pairs"
    sheet = read_table(
        path,
        headings=(
            *reading.CUE_HEADINGS,
            *reading.RESPONSE_HEADINGS,
            *reading.RELATION_HEADINGS,
            *PAIR_HEADING_NAMES,
        ),
        encoding=encoding,
    )
    if sheet.find(*reading.CUE_HEADINGS) is not None and sheet.find(*reading.SCORE_HEADINGS) is None:
        return "associations"
    labelled = sheet.find("relation", "hypernym") is not None or (
        len(sheet.columns) == 4 and "hyper" in sheet.columns[2]
    )
    return "direction" if labelled and not any(map(sheet.is_numeric, range(len(sheet.columns)))) else "pairs"


@dataclass
class _Setup:
    """Makes each protocol from its gold data. The heavier ones are imported when they are asked for."""

    scorers: list[Scorer]
    corpus: Any
    score_column: str | int | None
    nouns: int | None
    nouns_from: Given | None
    parser: str | None
    encoding: str

    def pairs(self, gold: PathLike | reading.RatedPairs) -> Protocol:
        if isinstance(gold, reading.RatedPairs):
            return Ratings(gold)
        return Ratings(reading.read_rated_pairs(gold, score_column=self.score_column, encoding=self.encoding))

    def taxonomy(self, gold: Given) -> Protocol:
        from wordkin.evaluation.taxonomy import Taxonomy

        net = self._wordnet(gold)
        return Taxonomy(net, self._nouns(net))

    def associations(self, gold: PathLike) -> Protocol:
        from wordkin.evaluation.associations import Associations

        return Associations(reading.read_norms(gold, encoding=self.encoding), self._nouns(), locate(gold)[1])

    def agreement(self, gold: Given) -> Protocol:
        from wordkin.evaluation.agreement import Agreement

        reference = as_scorer(gold)
        net = reference if hasattr(reference, "graph") else None
        scoring = reference.using() if net is None else reference.using(measure="lin-ic", pos="n")
        return Agreement(scoring, self._nouns(net, reference), getattr(reference, "title", str(gold)))

    def direction(self, gold: PathLike) -> Protocol:
        from wordkin.evaluation.direction import Direction

        space = next((scorer for scorer in self.scorers if isinstance(scorer, Space)), None)
        return Direction(reading.read_relations(gold, encoding=self.encoding), locate(gold)[1], space)

    def pseudo_words(self, _: None) -> Protocol:
        from wordkin.evaluation.pseudowords import PseudoWords

        return PseudoWords.from_corpus(self.corpus, parser=self.parser, encoding=self.encoding)

    def bigrams(self, _: None) -> Protocol:
        from wordkin.evaluation.bigrams import UnseenBigrams

        return UnseenBigrams.from_corpus(self.corpus, parser=self.parser, encoding=self.encoding)

    def spelling(self, text: PathLike) -> Protocol:
        from wordkin.evaluation.spelling import SpellingErrors

        return SpellingErrors.from_text(text, self._nouns(), encoding=self.encoding)

    def senses(self, gold: Given | None) -> Protocol:
        from wordkin.evaluation.disambiguation import Disambiguation

        if gold is None and self._own_wordnet is None:
            raise WordkinError(
                "senses needs a scorer of senses: a wordnet, or a model with --wordnet and --concepts."
            )
        return Disambiguation(self._wordnet(gold or self._own_wordnet))

    @property
    def _own_wordnet(self) -> Any:
        nets = (
            scorer if hasattr(scorer, "graph") else getattr(scorer, "wordnet", None)
            for scorer in self.scorers
        )
        return next(filter(None, nets), None)

    def _wordnet(self, given: Any) -> Any:
        from wordkin.scorers.network import WordNet

        return given if isinstance(given, WordNet) else WordNet.load(str(given).removeprefix(WORDNET_PREFIX))

    def _nouns(self, net: Any = None, *others: Scorer) -> list[str]:
        from wordkin.evaluation.nouns import frequent_nouns

        net = self._wordnet(self.nouns_from) if self.nouns_from else net or self._own_wordnet
        return frequent_nouns([*self.scorers, *others], net, 5_000 if self.nouns is None else self.nouns)
