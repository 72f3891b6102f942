"""One word's entry with a reason in each row, from one judgement of its shortlist instead of one for each row."""

from wordkin.errors import check_integer
from wordkin.relations.reasons import decision_reason, reasons_for
from wordkin.relations.relations import Relations, _variant_reason
from wordkin.results import Table
from wordkin.settings import MAX_K


def explained_entry(relations: Relations, word: str, k: int = 10) -> Table:
    """`relations.entries([word], k)`, with the `reason` and `count` that `why` gives first for each neighbour."""
    check_integer("k", k, 1, MAX_K)
    head, reviewed = relations._head(word), relations.advisers.reviewed()
    [(heads, verdicts)] = relations._verdicts([head], reviewed)
    entry = relations._entries(heads, verdicts, k, reviewed)
    shortlist = verdicts.judged.pairs.lists.others[0].tolist()
    variants = {variant.text: variant for variant in relations._variants(head, reviewed)}

    def chief(neighbor: str, relation: str) -> dict[str, object]:
        if reviewed.accepts(head.text, neighbor):
            return next(iter(decision_reason(True)))
        if neighbor in variants:
            return next(iter(_variant_reason(head, variants[neighbor])))
        place = shortlist.index(relations.model.index[neighbor])
        return next(iter(reasons_for(verdicts, place, relation, reviewed.lesson)), {})

    reasons = Table.from_rows(map(chief, entry["neighbor"], entry["relation"]), ("reason", "count"))
    return Table(entry.columns | reasons.columns)
