"""What a review file says at one time: its rows by pair, and the decision that they add up to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from wordkin.errors import WordkinError
from wordkin.io.reviews import REJECT
from wordkin.review.journal import Cells, Entries, Pair
from wordkin.review.review_file import ReviewFile, ReviewRow

RULE_COLUMNS = ("relation", "weight", "reverse")  # those that say what a rule does


@dataclass(frozen=True)
class Change:
    """One decision, with what it replaced. None is undecided."""

    word: str
    neighbor: str
    before: str | None
    after: str | None


@dataclass(frozen=True, eq=False)
class State:
    """The file at one time. Threads share it, so it does not change once it is made."""

    content: bytes
    file: ReviewFile
    rows: dict[Pair, tuple[ReviewRow, ...]]
    decisions: dict[Pair, str]
    forms: dict[Pair, Pair]  # from each row's words as typed

    def edited(self, wanted: Mapping[Pair, str | None], recorded: Entries) -> list[str]:
        """The file's lines with these decisions. A rule whose row has gone comes back as it was `recorded`."""
        added = {
            pair: dict(recorded[pair].rule) for pair, made in wanted.items() if made and pair not in self.rows
        }
        file = self.file.widened(
            [name for name in RULE_COLUMNS if any(name in cells for cells in added.values())]
        )
        moved = {} if file is self.file else dict(zip(map(id, self.file.rows), file.rows, strict=True))
        rows = [
            (moved.get(id(row), row), made)
            for pair, made in wanted.items()
            for row in self.rows.get(pair, ())
        ]
        changed = [(row, made) for row, made in rows if row.decision != made]
        return file.edited(changed, [(*pair, wanted[pair]) for pair in added], list(added.values()))

    def is_settled(self, pair: Pair) -> bool:
        """Whether a pair has a decision or a weight."""
        return pair in self.decisions or any(row.is_rule for row in self.rows.get(pair, ()))

    def as_typed(self, pair: Pair) -> Pair:
        rows = self.rows.get(pair)
        return (rows[0].word, rows[0].neighbor) if rows else pair

    def lacks(self, recorded: Entries) -> list[Change]:
        return [
            Change(*pair, self.decisions.get(pair), entry.decision)
            for pair, entry in recorded.items()
            if entry.is_lost(self.decisions.get(pair))
        ]

    def rule_cells(self, pair: Pair) -> Cells:
        row = next((row for row in self.rows.get(pair, ()) if row.is_rule), None)
        cells = ((name, self.file.cell(row, name)) for name in RULE_COLUMNS) if row else ()
        return tuple((name, value) for name, value in cells if value is not None)

    def followed_by(
        self,
        content: bytes,
        file: ReviewFile,
        new: list[ReviewRow],
        form: Callable[[str], str],
        is_folded: Callable[[ReviewRow], bool],
    ) -> "State":
        """The state of a file that differs from this one by the `new` rows. `form` gives a word as it counts."""
        rows, decisions, forms = self.rows.copy(), self.decisions.copy(), self.forms.copy()
        touched = []
        for row in new:
            typed = row.word, row.neighbor
            pair = typed if row.is_rule else (form(row.word), form(row.neighbor))
            if row.is_rule or typed not in forms:
                forms[typed] = pair
            if pair in rows:
                by_line = {each.lines.start: each for each in (*rows[pair], row)}
                rows[pair] = tuple(by_line.values())
            else:
                rows[pair] = (row,)
            if row.decision or pair in decisions:
                touched.append(pair)
        for pair in dict.fromkeys(touched):
            own = rows[pair]
            decided = [row for row in own if row.decision]
            # A row on the lemmas themselves outweighs those on their forms.
            direct = [row for row in decided if not is_folded(row)] if len(decided) > 1 else decided
            if other := next((row for row in direct if row.decision != direct[0].decision), None):
                raise WordkinError(
                    f"{file.name}, lines {direct[0].lines.start + 1} and {other.lines.start + 1}: {pair[0]!r} and "
                    f"{pair[1]!r} are both accepted and rejected. Remove one of the two lines."
                )
            if made := {row.decision for row in direct or decided if row.decision}:
                decisions[pair] = made.pop() if len(made) == 1 else REJECT
            else:
                del decisions[pair]
        return State(content, file, rows, decisions, forms)
