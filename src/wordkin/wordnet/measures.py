"""The catalogue of network measures. Numbers in brackets are equations in Mohammad and Hirst 2005."""

from dataclasses import dataclass

from wordkin.results import Kind


@dataclass(frozen=True)
class NetworkMeasure:
    name: str
    kind: Kind
    range: str
    definition: str
    source: str
    advice: str  # when to choose it
    uses_ic: bool = False


MEASURES = {
    measure.name: measure
    for measure in (
        NetworkMeasure(
            "rada",
            "distance",
            "0 to 2D",
            "len",
            "Rada et al. 1989, §5",
            "The plain number of is-a links between two words.",
        ),
        NetworkMeasure(
            "path",
            "similarity",
            "0 to 1",
            "1 / (len + 1)",
            "Pedersen et al. 2004",
            "The default. It needs no counts, and suits any taxonomy.",
        ),
        NetworkMeasure(
            "lch",
            "similarity",
            "about 0 to ln 2D",
            "−ln((len + 1) / 2D)",
            "Leacock and Chodorow 1998, [81]",
            "Ranks nouns as path does, on a scale nearer to people's ratings.",
        ),
        NetworkMeasure(
            "wup",
            "similarity",
            "0 to 1",
            "2d / (2d + n1 + n2)",
            "Wu and Palmer 1994",
            "When a link deep in the hierarchy should count for less than one near the top.",
        ),
        NetworkMeasure(
            "resnik",
            "similarity",
            "0 to ∞",
            "IC(lso)",
            "Resnik 1995, [82]",
            "When only what two words have in common matters.",
            uses_ic=True,
        ),
        NetworkMeasure(
            "jc",
            "distance",
            "0 to ∞",
            "IC(c1) + IC(c2) − 2 IC(lso)",
            "Jiang and Conrath 1997, [83]",
            "The closest to people's ratings of nouns in published comparisons.",
            uses_ic=True,
        ),
        NetworkMeasure(
            "lin-ic",
            "similarity",
            "0 to 1",
            "2 IC(lso) / (IC(c1) + IC(c2))",
            "Lin 1997, [84]",
            "Like jc, when scores should lie from 0 to 1.",
            uses_ic=True,
        ),
        NetworkMeasure(
            "hso",
            "similarity",
            "0 to 2C",
            "2C if strong, else C − links − k · changes of direction",
            "Hirst and St-Onge 1998, [80]",
            "For relatedness: it follows parts, opposites and causes too, and covers adjectives.",
        ),
    )
}
DEFAULT_MEASURE = "path"
