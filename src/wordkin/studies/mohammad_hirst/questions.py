"""The open questions that rated pairs can answer, each as contrasts between two groups of scorings.

Wherever it can be done, the groups hold the same scorings but for the one thing in question.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from wordkin.studies.mohammad_hirst.judge import Contrast, Side
from wordkin.studies.mohammad_hirst.scorings import (
    ASYMMETRIC,
    BY_RELATION,
    COMPARED,
    COMPOSITIONAL,
    CONCEPT_MEASURES,
    CONCEPT_SIZES,
    DISTANCES,
    FEW_RELATIONS,
    MAIN_RELATIONS,
    NON_COMPOSITIONAL,
    SYNTAX,
    WINDOW,
    concept_name,
    variant,
    weightings_of,
)

_ANY_WEIGHTING = ("cosine", "l1", "l2", "dice", "hindle", "lin")  # jaccard and saif rank as dice does
_SEE_NEGATIVES = ("cosine", "hindle")  # l1 and l2 do too, but they fail on either kind of PMI
_OPERATIONS = {
    "difference": ("l1", "dif-avg", "dif-max"),
    "division": ("div", "div-avg", "div-max"),
    "product": ("pdt", "pdt-avg", "pdt-max"),
}
_WEIGHTS = ("no weight", "the mean as weight", "the maximum as weight")  # in the order of those measures


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    method: str
    contrasts: Sequence[Contrast]  # none if it takes syntax, and the corpus has no parse


@dataclass(frozen=True)
class _Groups:
    contexts: Sequence[str]

    def __call__(
        self, label: str, measures: Iterable[str] = (), *, best: bool = False, **options: Any
    ) -> Side:
        """Some measures on every context. By default, the one that the label names."""
        names = [
            variant(c, measure, **options).name for measure in measures or [label] for c in self.contexts
        ]
        return Side(label, names, best)


def _each_pair(sides: Iterable[Side], opening: str = "") -> list[Contrast]:
    return [Contrast(first, second, opening) for first, second in combinations(sides, 2)]


def questions(contexts: Sequence[str]) -> Iterator[Question]:
    group = _Groups(contexts)
    yield _syntax(SYNTAX in contexts)
    yield _shared(group)
    yield _association(group)
    yield _compositional(group)
    yield from _primary(group)
    yield Question(
        "saif",
        "Is saif better than lin and hindle?",
        "§3.3. saif has hindle's minimum and lin's normalisation. Each measure has its own weighting.",
        [Contrast(group("saif"), group(other)) for other in ("lin", "hindle")],
    )
    yield Question(
        "absolute",
        "Do absolute logarithms help?",
        "§4.2.1. With absolute values, differences of opposite sign do not cancel.",
        [Contrast(group(f"{measure}-abs"), group(measure)) for measure in ("kld", "jsd")],
    )
    yield _symmetry(contexts)
    yield _relations(SYNTAX in contexts)
    yield Question(
        "negative",
        "Should negative PMI be kept or dropped?",
        f"§4.7. The similarities that see negative weights ({', '.join(_SEE_NEGATIVES)}), on ppmi and on pmi.",
        [
            Contrast(
                _Groups([context])("dropping it", _SEE_NEGATIVES, weighting="ppmi"),
                _Groups([context])("keeping it", _SEE_NEGATIVES, weighting="pmi"),
                f"With {context} contexts",
            )
            for context in contexts
        ],
    )
    yield _concepts(contexts)


def _syntax(parsed: bool) -> Question:
    contrasts = [
        Contrast(
            _Groups([SYNTAX])("syntax", COMPARED, best=best),
            _Groups([WINDOW])("the window", COMPARED, best=best),
            opening,
        )
        for best, opening in ((False, "Over all measures"), (True, "With the best measure for each"))
    ]
    method = "§4.1. All measures but kld-common, each with its own weighting, on the two kinds of context."
    return Question("syntax", "Syntactic or plain co-occurrence?", method, contrasts if parsed else [])


def _shared(group: _Groups) -> Question:
    everything, common = "using exclusive contexts too", "using common ones alone"
    return Question(
        "shared",
        "Common contexts alone, or exclusive ones too?",
        f"§4.4. The {len(DISTANCES)} distances, summed over all contexts and over shared ones, for the pairs that "
        "share any. Among the "
        "similarities, hindle on ppmi sees shared contexts alone, and dice divides that same sum by all of them.",
        [
            Contrast(
                group(everything, DISTANCES), group(common, DISTANCES, shared_only=True), "For distances"
            ),
            Contrast(group("kld"), group("kld-common")),
            Contrast(group(everything, ["dice"]), group(common, ["hindle"], weighting="ppmi"), "For overlap"),
        ],
    )


def _association(group: _Groups) -> Question:
    def both(measures: Sequence[str], opening: str) -> Contrast:
        sides = group("PMI", measures, weighting="ppmi"), group("probability", measures, weighting="cp")
        return Contrast(*sides, opening)

    crms = group("PMI", ["crm-mi-add", "crm-mi-dw"]), group("probability", ["crm-token-add", "crm-token-dw"])
    return Question(
        "association",
        "PMI or conditional probability?",
        f"§4.3. The measures that take either ({', '.join(_ANY_WEIGHTING)}) on ppmi and on cp, and Weeds's "
        "models of mutual information against those of tokens.",
        [
            both([m for m in _ANY_WEIGHTING if m not in DISTANCES], "For similarities"),
            both([m for m in _ANY_WEIGHTING if m in DISTANCES], "For l1 and l2"),
            Contrast(*crms, "For the retrieval models"),
        ],
    )


def _compositional(group: _Groups) -> Question:
    def both(opening: str, **options: Any) -> Contrast:
        others = [m for m in NON_COMPOSITIONAL if options.get("weighting") in (None, *weightings_of(m))]
        sides = (
            group("compositional measures", COMPOSITIONAL, **options),
            group("the others", others, **options),
        )
        return Contrast(*sides, opening)

    return Question(
        "compositional",
        "Compositional measures, or the others?",
        "§4.2. The distances and the pdt measures are compositional. They use probabilities and many of the "
        "others use PMI, so the second test gives both groups probabilities.",
        [
            both("As they are defined"),
            both("With probabilities for all", weighting="cp"),
            both("Taking the best of each", best=True),
        ],
    )


def _primary(group: _Groups) -> Iterator[Question]:
    yield Question(
        "operation",
        "Difference, division or product?",
        "§4.2.1. Each operation with no weight, the mean as weight and the maximum as weight.",
        _each_pair(group(name, measures) for name, measures in _OPERATIONS.items()),
    )
    yield Question(
        "weight",
        "Which weight suits them?",
        "§4.2.2. A context's term is weighted by the mean or the maximum of its two probabilities, or not at all.",
        [
            contrast
            for operation, measures in _OPERATIONS.items()
            for contrast in _each_pair(
                (group(weight, [measure]) for weight, measure in zip(_WEIGHTS, measures, strict=True)),
                f"For {operation}",
            )
        ],
    )


def _symmetry(contexts: Sequence[str]) -> Question:
    def side(label: str, **how: str) -> Side:
        return Side(
            label, [variant(c, m, **own, **how).name for m, own in ASYMMETRIC.items() for c in contexts]
        )

    sides = side("the mean", symmetrize="mean"), side("the closer direction", symmetrize="closest")
    return Question(
        "symmetry",
        "Symmetrise by the closer direction, or by the mean?",
        f"§4.5. The asymmetric measures: {', '.join(ASYMMETRIC)}, the retrieval models as precision alone. "
        "With one direction, the pair is scored as the gold file has it.",
        _each_pair([*sides, side("one direction")]),
    )


def _relations(parsed: bool) -> Question:
    ways = {"pooling": None, "averaging": "mean", "the best relation": "closest"}
    models = {SYNTAX: "With all relations", FEW_RELATIONS: f"With the {MAIN_RELATIONS} commonest"}
    contrasts = [
        contrast
        for context, opening in models.items()
        for contrast in _each_pair(
            (_Groups([context])(label, BY_RELATION, by_relation=how) for label, how in ways.items()), opening
        )
    ]
    return Question(
        "relations",
        "Relations pooled, averaged, or the best one?",
        f"§4.1.1. The measures {', '.join(BY_RELATION)}. Every preposition makes relations of its own "
        "(--keep-prepositions), and most are rare, so the test is repeated without the rare ones.",
        contrasts if parsed else [],
    )


def _concepts(contexts: Sequence[str]) -> Question:
    each = [variant(context, measure) for measure in CONCEPT_MEASURES for context in contexts]
    words = Side("words", [v.name for v in each])
    return Question(
        "concepts",
        "Words or concepts?",
        f"§2.5 and §7. The measures {', '.join(CONCEPT_MEASURES)} on profiles of concepts, estimated with no "
        f"tagged text: the wordnet's synsets, or categories of about {CONCEPT_SIZES['categories']} words. Concepts "
        "bring the wordnet's knowledge with them, since two words of one concept get the highest score.",
        [Contrast(Side(label, [concept_name(label, v) for v in each]), words) for label in CONCEPT_SIZES],
    )
