"""The catalogue as tables, made from the records that define the measures and weightings."""

from wordkin.measures.catalogue import MEASURES
from wordkin.model.weightings import WEIGHTINGS
from wordkin.results import Table
from wordkin.wordnet.measures import MEASURES as NETWORK_MEASURES


def _defaults(parameters: dict[str, float]) -> str:
    return ", ".join(f"{name}={value:g}" for name, value in parameters.items())


def list_measures() -> Table:
    """Every measure: the distributional ones, any that the user registered, and those of a wordnet."""
    distributional = (
        {
            "measure": measure.name,
            "kind": measure.kind,
            "range": "{:g} to {:g}".format(*measure.range),
            "symmetric": "yes" if measure.symmetric else "no",
            "compositional": "yes" if measure.compositional else "no",
            "weighting": measure.weighting,
            "takes": measure.takes,
            "parameters": _defaults(measure.parameters),
            "equation": measure.equation,
            "source": measure.source,
            "when": measure.advice,
        }
        for measure in MEASURES.values()
    )
    network = (
        {"measure": m.name, "kind": m.kind, "range": m.range, "symmetric": "yes", "takes": "wordnet"}
        | {"equation": m.equation, "source": m.source, "when": m.advice}
        for m in NETWORK_MEASURES.values()
    )
    return Table.from_rows([*distributional, *network])


def list_weightings() -> Table:
    return Table.from_rows(
        {"weighting": w.name, "parameters": _defaults(w.parameters), "definition": w.definition}
        for w in WEIGHTINGS.values()
    )
