"""The scoring options, declared once for every command that scores words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordkin.cli.spreading import spreading

if TYPE_CHECKING:
    from wordkin.scorers.scorer import Scorer

ModelArgument = Annotated[str, Argument(metavar="MODEL", help="A model, or wordnet:PATH_OR_ID.")]
EncodingOption = Annotated[str, Option(metavar="NAME", help="The encoding of the files that are read.")]

_OPENING = ("wordnet", "concepts", "concept_size", "ic")  # these choose the scorer, and the rest its scoring


@dataclass(frozen=True)
class ScoringOptions:
    """What the user said about scoring. None and False mean that they said nothing."""

    measure: Annotated[str | None, Option(metavar="NAME", help="See `wordkin measures`.")] = None
    weighting: Annotated[str | None, Option(metavar="NAME", help="Such as ppmi, pmi, cp or count.")] = None
    symmetrize: Annotated[str | None, Option(metavar="HOW", help="closest, farthest or mean.")] = None
    by_relation: Annotated[str | None, Option(metavar="HOW", help="mean or closest.")] = None
    shared_only: Annotated[bool, Option("--shared-only", help="Sum over shared contexts alone.")] = False
    alpha: Annotated[float | None, Option(help="For skew (0.99).")] = None
    beta: Annotated[float | None, Option(help="For a CRM: the weight of precision (0.5).")] = None
    gamma: Annotated[float | None, Option(help="For a CRM: the weight of the harmonic mean (0.5).")] = None
    smoothing: Annotated[float | None, Option(help="For the kld and div measures (0.01).")] = None
    cds: Annotated[float | None, Option(help="For PMI: the exponent on context counts (1).")] = None
    shift: Annotated[float | None, Option(help="For PMI: subtract the logarithm of this (1).")] = None
    pos: Annotated[str | None, Option(metavar="TAG", help="Keep to one part of speech.")] = None
    min_links: Annotated[int | None, Option(help="For hso: the shortest path that counts (1).")] = None
    hso_c: Annotated[float | None, Option(help="For hso: the constant C (8).")] = None
    hso_k: Annotated[float | None, Option(help="For hso: the cost of a change of direction (1).")] = None
    wordnet: Annotated[str | None, Option(metavar="PATH_OR_ID", help="Score with this wordnet too.")] = None
    wordnet_measure: Annotated[str | None, Option(metavar="NAME", help="With --wordnet: its measure.")] = None
    weights: Annotated[
        str | None, Option(metavar="A,B,C", help="With --wordnet: of corpus, hierarchy and definitions.")
    ] = None
    concepts: Annotated[bool, Option("--concepts", help="With --wordnet: compare concept profiles.")] = False
    concept_size: Annotated[int | None, Option(help="With --concepts: about how many words in each.")] = None
    ic: Annotated[str | None, Option(metavar="FILE|MODEL", help="Information content for a wordnet.")] = None

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for a scorer's methods."""
        given = {
            name: value for name, value in vars(self).items() if value is not None and value is not False
        }
        return {name: value for name, value in given.items() if name not in _OPENING}

    def open(self, model: str, encoding: str = "utf-8") -> "Scorer":
        from wordkin.scorers.opening import open_scorer

        return open_scorer(model, encoding=encoding, **{name: getattr(self, name) for name in _OPENING})


with_scoring = spreading("scoring", ScoringOptions)
