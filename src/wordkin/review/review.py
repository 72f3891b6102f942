"""Which neighbours a person has accepted and rejected, kept in a plain file apart from any model."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING

from wordkin.errors import WordkinError, check_choice, printable
from wordkin.io.output import copy_access, refuse_inputs, replacing
from wordkin.io.paths import PACKED, WORKBOOKS, PathLike, read_text, user_path
from wordkin.io.reviews import ACCEPT, REJECT
from wordkin.results import Table, plain
from wordkin.review.folder import LOCK_SECONDS, one_writer, sync_folder
from wordkin.review.journal import Cells, Entries, Entry, Journal, Pair
from wordkin.review.review_file import (
    HEADER,
    ReviewFile,
    ReviewRow,
    is_interchangeable,
    lines_of,
    relation_of,
)
from wordkin.review.state import RULE_COLUMNS, Change, State
from wordkin.runtime.progress import note
from wordkin.tags import split_tag

if TYPE_CHECKING:
    from wordkin.review.rules import Rule
    from wordkin.scorers.scorer import Scorer


# From the file and the journal's entries to the file's new lines, if they change, and the new entries.
_Edit = Callable[[State, Entries], tuple[list[str] | None, Entries]]


class _EditedMeanwhile(Exception):
    pass


def check_distinct(word: str, neighbor: str) -> None:
    if word == neighbor:
        raise WordkinError(f"{word!r} cannot be its own neighbour. Quote a term that has a space.")


def with_implied(decisions: Mapping[Pair, str]) -> dict[Pair, str]:
    """A rejection also holds for the reverse pair, unless that has a decision of its own."""
    reverses = ((second, first) for (first, second), made in decisions.items() if made == REJECT)
    return {**decisions, **{pair: REJECT for pair in reverses if pair not in decisions}}


def _has_weight(cells: Mapping[str, object]) -> bool:
    return plain(cells.get("weight")) is not None


def _rule_cells(cells: Mapping[str, object]) -> Cells:
    known = ((name, plain(cells.get(name))) for name in RULE_COLUMNS if _has_weight(cells))
    return tuple((name, value) for name, value in known if value is not None)


def _overruled(
    state: State, wanted: Mapping[Pair, Mapping[str, object]]
) -> list[tuple[ReviewRow, Mapping[str, object]]]:
    """The undecided rules for the `wanted` pairs, each with the cells that it is to have instead."""
    return [
        (row, dict(_rule_cells(cells)))
        for pair, cells in wanted.items()
        if _has_weight(cells) and pair not in state.decisions
        for row in state.rows.get(pair, ())
        if row.is_rule and state.file.cell(row, "weight") != 0
    ]


class Review:
    """A review file. Every call sees the file as it is now, and a change is on disk when its call returns.

    Threads, processes and an editor may all write to it. With `scorer`, the file's words are taken in the
    scorer's form, so that a row typed as `Car` is about `car`. A row with a weight is a search rule, whose
    words stay as typed. The file is made at the first change.

    A decision made here is `lost` when the file has gone back to before it, until `restore` or `keep` settles it.
    """

    def __init__(self, path: PathLike, scorer: "Scorer | None" = None, *, encoding: str = "utf-8") -> None:
        if path == "-":
            raise WordkinError("A review is kept in a file, not read from standard input. Give its path.")
        if isinstance(scorer, str | os.PathLike):
            raise WordkinError(f"A review takes an open scorer, not the path {scorer}. Open it with wk.load.")
        self.path, self.scorer, self.encoding = user_path(path), scorer, encoding
        self._state: State | None = None
        self._history: list[Change] = []
        self._journal = Journal(self.path)
        self._noted: list[Change] = []

    def __repr__(self) -> str:
        return printable(f"<Review {self.path}>")

    def existing(self) -> "Review":
        """This review, for a job that a mistyped path would quietly leave undone."""
        if not self.path.exists():
            raise WordkinError(f"The review file {self.path} does not exist. Start one with: wordkin review")
        return self

    def writable(self) -> "Review":
        """This review, for a job that should not learn only at its end that it cannot be saved."""
        if self.path.suffix.lower() in (*WORKBOOKS, *PACKED):
            raise WordkinError(f"wordkin can read {self.path} but not add to it. Save it as .tsv or .csv.")
        refuse_inputs(self.path, [self.scorer.space.model.path] if self.scorer and self.scorer.space else [])
        if not self.path.resolve().parent.is_dir():
            raise WordkinError(f"Cannot write {self.path}: its folder does not exist.")
        return self

    def decisions(self) -> Mapping[Pair, str]:
        """`accept` or `reject` for each decided `(word, neighbor)`."""
        return MappingProxyType(self.snapshot().decisions)

    def snapshot(self) -> State:
        """The file's `rows` and `decisions` by pair, from one reading. Later changes leave it as it is."""
        state, lost = self._compared()
        self._note(lost)
        return state

    def decision(self, word: str, neighbor: str) -> str | None:
        return self.decisions().get(self.pair(word, neighbor))

    def accepted(self) -> list[Pair]:
        """The accepted pairs, each in its own direction alone. An error while decisions are lost."""
        return [pair for pair, decision in self._complete().decisions.items() if decision == ACCEPT]

    def rejected(self) -> list[Pair]:
        """The rejected pairs, with the reverses that they imply. An error while decisions are lost."""
        return [
            pair for pair, decision in with_implied(self._complete().decisions).items() if decision == REJECT
        ]

    def rulings(self) -> dict[Pair, tuple[bool, str]]:
        """Whether each decided pair was accepted, and the relation that its row names, if any. An error
        while decisions are lost."""
        state, found = self._complete(), {}
        for pair, decision in state.decisions.items():
            named = next(filter(None, map(state.file.relation, state.rows[pair])), "")
            found[pair] = decision == ACCEPT, named and relation_of(named)
        return found

    def rules(self) -> "list[Rule]":
        """The search rules that apply: accepted rows, and undecided rows that have a weight.

        An accepted row with no weight has the weight 1, unless its relation says that the two differ in meaning. A
        row with a weight under `reverse` also gives the rule from its neighbour to its word, unless that pair has a
        decision or a weight of its own. An error while decisions are lost.
        """
        from wordkin.review.rules import Rule

        state = self._complete()
        decisions = with_implied(state.decisions)
        space = None if self.scorer is None else self.scorer.space
        is_tagged = space is not None and space.model.settings.wording.split_pos  # no query has `plant/NOUN`
        rules, unlike = [], []
        for pair, rows in state.rows.items():
            row = next((row for row in rows if row.is_rule), rows[0])
            if decisions.get(pair) == ACCEPT or (row.is_rule and pair not in decisions):
                word, neighbor = (split_tag(each)[0] for each in pair) if is_tagged else pair
                named, confidence = state.file.relation(row), state.file.cell(row, "confidence")
                if not row.is_rule and not is_interchangeable(named):
                    unlike.append(f"{word!r} → {neighbor!r} ({named!r:.40})")
                    continue
                kind = named or None
                sure = None if isinstance(confidence, str) else confidence
                if weight := state.file.weight(row, "weight", default=1.0):
                    rules.append(Rule(word, neighbor, kind, weight, sure))
                reverse = state.file.weight(row, "reverse", default=0.0) if row.is_rule else 0.0
                if reverse and not state.is_settled(pair[::-1]):
                    rules.append(Rule(neighbor, word, kind, reverse, sure))
        if unlike:
            note(
                f"Accepted pairs that are no synonyms make no search rule ({len(unlike):,}), such as {unlike[0]}. "
                "To use one, give its row a weight."
            )
        return rules

    def lost(self) -> list[Change]:
        """What `restore` would change: the decisions made through wordkin that the file has gone back on."""
        return self._compared()[1]

    def restore(self) -> list[Change]:
        """Write the lost decisions back, and return them. The file's other edits stay."""

        def edit(state: State, recorded: Entries) -> tuple[list[str], Entries]:
            lost = {(change.word, change.neighbor): change.after for change in state.lacks(recorded)}
            return state.edited(lost, recorded), recorded

        return self._settle(edit)

    def keep(self) -> list[Change]:
        """Take the file as meant: give up the lost decisions, and return them."""

        def edit(state: State, recorded: Entries) -> tuple[None, Entries]:
            return None, {
                pair: entry
                for pair, entry in recorded.items()
                if not entry.is_lost(state.decisions.get(pair))
            }

        return self._settle(edit)

    def table(self) -> Table:
        """Every row: `word`, `neighbor`, `decision`, its `line`, the word that is `unknown`, if any, and then
        the file's other columns. An empty cell is None."""
        file = self.snapshot().file
        own: dict[str, list[object]] = {
            "word": [row.word for row in file.rows],
            "neighbor": [row.neighbor for row in file.rows],
            "decision": [row.decision for row in file.rows],
            "line": [row.lines.start + 1 for row in file.rows],
            "unknown": [self._unknown(row) for row in file.rows],
        }
        further = (name for name in file.further if name not in own)
        return Table(own | {name: [file.cell(row, name) for row in file.rows] for name in further})

    def words(self) -> set[str]:
        """The words of all rows, as they are typed and as they count."""
        return set(chain.from_iterable(chain.from_iterable(self._read().forms.items())))

    def has(self, word: str, neighbor: str) -> bool:
        """Whether the pair has a row, decided or not."""
        return self.pair(word, neighbor) in self._read().rows

    def report_unmatched(self) -> None:
        """Note the rows with a word that the scorer does not have. They stay in the file."""
        if folded := [row for row in self._read().file.rows if row.decision and self._is_folded(row)]:
            note(
                f"{self.path} has decisions on forms ({len(folded):,}), such as {folded[0].word!r} → "
                f"{folded[0].neighbor!r}. They count for the lemmas, unless the model is built with --keep-forms."
            )
        if rows := [row for row in self._read().file.rows if self._unknown(row) is not None]:
            note(
                f"{self.path}: {len(rows):,} rows have a word that is not in the model, such as "
                f"{self._unknown(rows[0])!r} on line {rows[0].lines.start + 1}. They are kept."
            )

    def accept(self, word: str, neighbor: str) -> Change:
        return self.decide(word, neighbor, ACCEPT)

    def reject(self, word: str, neighbor: str) -> Change:
        return self.decide(word, neighbor, REJECT)

    def decide(self, word: str, neighbor: str, decision: str | None) -> Change:
        """Record `accept` or `reject`, or with None take a decision back."""
        pair = self.pair(word, neighbor)
        if decision is not None:
            check_distinct(*pair)
        change = self._set(pair, decision)
        self._history.append(change)
        return change

    def undo(self, change: Change | None = None) -> Change:
        """Reverse a change, by default this object's latest, unless the pair was decided anew since."""
        if change is None and not self._history:
            raise WordkinError("There is no decision to undo.")
        change = change or self._history.pop()
        return self._set(self.pair(change.word, change.neighbor), change.before, undoing=change)

    def propose(self, pairs: Iterable[Pair] | Table, *, replace: bool = False) -> int:
        """Add an undecided row for each pair that has no row yet, and return how many that was.

        A table has the columns `word` and `neighbor`, and its others become the file's. With `replace`, earlier rules
        go first, unless they have a decision or something in a column that the table lacks, such as a note.
        """
        return self._add(pairs, None, replace)

    def adopt(self, pairs: Iterable[Pair] | Table) -> int:
        """Like `propose`, but accept each pair that has no decision yet, and return how many that was.

        An undecided rule for such a pair takes the table's weight and relation, unless it is turned off.
        """
        return self._add(pairs, ACCEPT)

    def _add(self, pairs: Iterable[Pair] | Table, decision: str | None, replace: bool = False) -> int:
        if not isinstance(pairs, Table):
            pairs = Table.from_rows(({"word": a, "neighbor": b} for a, b in pairs), HEADER[:2])
        if not pairs.columns.keys() >= set(HEADER[:2]):
            raise WordkinError("A table of proposals needs the columns 'word' and 'neighbor'.")
        names = [name for name in pairs.columns if name not in HEADER[:3]]
        wanted: dict[Pair, dict[str, object]] = {}
        for row in pairs:
            pair = self._pair(row["word"], row["neighbor"], is_rule=_has_weight(row))
            wanted.setdefault(pair, {name: row[name] for name in names})

        count = 0

        def edit(state: State, recorded: Entries) -> tuple[list[str], Entries]:
            nonlocal count
            file = state.file.widened(names) if state.content else ReviewFile("", str(self.path), names)
            if replace:
                if lost := state.lacks(recorded):  # their rows look undecided
                    raise WordkinError(self._describe(lost))
                file = file.without_proposed_rules(names)
            if file is not state.file:
                state = self._indexed(state.content, file, file.rows)
            if decision and (overruled := _overruled(state, wanted)):
                file = file.with_cells(overruled)
                state = self._indexed(state.content, file, file.rows)
            # An undecided row with no weight does nothing, so it does not stand in for a rule.
            new = [
                pair
                for pair, cells in wanted.items()
                if not (state.is_settled(pair) if _has_weight(cells) else pair in state.rows)
            ]
            decided = [pair for pair in wanted if pair not in state.decisions] if decision else []
            count = len(decided if decision else new)
            changed = [(row, decision) for pair in decided for row in state.rows.get(pair, ())]
            lines = file.edited(changed, [(*pair, decision) for pair in new], [wanted[pair] for pair in new])
            made = {
                pair: recorded.get(pair, Entry(None)).followed_by(
                    decision, None, state.rule_cells(pair) or _rule_cells(wanted[pair])
                )
                for pair in decided
            }
            return lines, recorded | made

        self._update(edit)
        self._note(self.lost())
        return count

    def _set(self, pair: Pair, decision: str | None, undoing: Change | None = None) -> Change:
        if decision is not None:
            check_choice("decision", decision, (ACCEPT, REJECT))

        def edit(state: State, recorded: Entries) -> tuple[list[str], Entries]:
            if undoing and state.decisions.get(pair) != undoing.after:
                raise WordkinError(
                    f"{pair[0]!r} and {pair[1]!r} have been decided anew since. Nothing undone."
                )
            if decision or pair in state.decisions or pair in recorded:
                held, rule = state.decisions.get(pair), state.rule_cells(pair)
                entry = recorded.get(pair, Entry(None)).followed_by(decision, held, rule)
                recorded = recorded | {pair: entry}
            return state.edited({pair: decision}, recorded), recorded

        state, recorded = self._update(edit)
        self._note([lost for lost in state.lacks(recorded) if (lost.word, lost.neighbor) != pair])
        return Change(*pair, state.decisions.get(pair), decision)

    def _settle(self, edit: _Edit) -> list[Change]:
        if not self.lost():
            return []
        state, recorded = self._update(edit)
        return state.lacks(recorded)

    def _recorded(self, state: State) -> Entries:
        entries = self._journal.read().items()
        return {
            state.forms.get(pair) or self._pair(*pair, is_rule=bool(entry.rule)): entry
            for pair, entry in entries
        }

    def _compared(self) -> tuple[State, list[Change]]:
        """The file, and what it has lost."""
        state = self._read()
        if not state.lacks(self._recorded(state)):
            return state, []
        with self._turn():  # a writer may have been between the journal and the file
            state = self._read()
            return state, state.lacks(self._recorded(state))

    def _complete(self) -> State:
        state, lost = self._compared()
        if lost:
            raise WordkinError(self._describe(lost))
        return state

    def _note(self, lost: list[Change]) -> None:
        if lost and lost != self._noted:
            note(self._describe(lost))
        self._noted = lost

    def _describe(self, lost: list[Change]) -> str:
        last = lost[-1]
        return (
            f"{self.path} has lost {len(lost):,} of the decisions made in wordkin, as when a spreadsheet saves "
            f"an older copy: {last.word!r} → {last.neighbor!r} was {last.after or 'undecided'} and is "
            f"{last.before or 'undecided'}. Bring them back with 'wordkin review restore MODEL FILE', or if "
            "the edit was meant, run 'wordkin review keep MODEL FILE'. Review has methods of the same names."
        )

    def pair(self, word: str, neighbor: str) -> Pair:
        """The pair that a decision on these words is about: a row's that has these very words, or else their forms."""
        typed = self._pair(word, neighbor, is_rule=True)
        if self._journal.read().get(typed, Entry(None)).rule:  # even if the file has lost its row
            return typed
        return self._read().forms.get(typed) or self._pair(word, neighbor)

    def _pair(self, word: str, neighbor: str, *, is_rule: bool = False) -> Pair:
        for given in (word, neighbor):
            if not isinstance(given, str) or not given.strip():
                raise WordkinError(f"A reviewed pair needs two words, not {given!r}.")
        return (word, neighbor) if is_rule else (self.form(word), self.form(neighbor))

    def form(self, word: str) -> str:
        """A word as the scorer has it, or would have it if its corpus did."""
        return word if self.scorer is None else self.scorer.form(word)

    def _is_folded(self, row: ReviewRow) -> bool:
        space = None if self.scorer is None else self.scorer.space
        return space is not None and not row.is_rule and any(map(space.model.folds, (row.word, row.neighbor)))

    def _unknown(self, row: ReviewRow) -> str | None:
        words = () if row.is_rule else (row.word, row.neighbor)
        return next((word for word in words if self.scorer is not None and word not in self.scorer), None)

    def _content(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise WordkinError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _read(self) -> State:
        content, state = self._content(), self._state
        while state is None or state.content != content:
            text = read_text(self.path, encoding=self.encoding) if content else ""
            parsed, content = content, self._content()
            if parsed == content:
                if state and (followed := state.file.followed_by(lines_of(text))):
                    state = self._indexed(content, *followed, state)
                else:
                    file = ReviewFile(text, str(self.path))
                    state = self._indexed(content, file, file.rows)
                self._state = state
        return state

    def _indexed(
        self, content: bytes, file: ReviewFile, new: list[ReviewRow], earlier: State | None = None
    ) -> State:
        earlier = earlier or State(b"", file, {}, {}, {})
        return earlier.followed_by(content, file, new, cache(self.form), self._is_folded)

    def _update(self, edit: _Edit) -> tuple[State, Entries]:
        """Apply `edit` to the file and the journal as they are now, and return what it was applied to."""
        self.writable()
        with self._turn():
            while True:
                state = self._read()
                recorded = self._recorded(state)
                if self._write(state, recorded, *edit(state, recorded)):
                    return state, recorded

    @contextmanager
    def _turn(self) -> Iterator[None]:
        try:
            with one_writer(self.path.resolve()):
                yield
        except TimeoutError as error:
            raise WordkinError(f"Another process has held {self.path} for {LOCK_SECONDS} s.") from error
        except OSError as error:
            raise WordkinError(f"Cannot write {self.path}: {error.strerror}.") from error

    def _write(self, state: State, recorded: Entries, lines: list[str] | None, entries: Entries) -> bool:
        """The journal goes first, so that a kill between the two leaves a decision that can be restored."""

        def record(chosen: Entries) -> None:
            if entries != recorded:
                self._journal.write({state.as_typed(pair): entry for pair, entry in chosen.items()})

        record(entries)
        try:
            written = lines is None or self._replace(state, lines)
        except WordkinError:
            record(recorded)
            raise
        if not written:
            record(recorded)
        return written

    def _replace(self, state: State, lines: list[str]) -> bool:
        """Write `lines` with the old line ending and mark. False if an editor, taking no lock, was first."""
        old = state.content
        text = ("\r\n" if b"\r" in old else "\n").join([*lines, ""])
        marked = old.startswith(codecs.BOM_UTF8)
        try:
            content = text.encode("utf-8-sig" if marked else self.encoding)
            with replacing(self.path) as scratch, scratch.open("wb") as file:
                copy_access(self.path if self.path.exists() else self._journal.path, scratch)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # the slow step, so that next to no time passes after the check
                if self._content() != old:
                    raise _EditedMeanwhile
        except _EditedMeanwhile:
            return False
        except (UnicodeError, LookupError) as error:
            raise WordkinError(
                f"Cannot write this pair as {self.encoding}. Save the file as UTF-8."
            ) from error
        sync_folder(self.path.resolve().parent)
        if followed := state.file.followed_by(lines):
            self._state = self._indexed(content, *followed, state)
        return True
