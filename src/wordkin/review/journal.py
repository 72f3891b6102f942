"""A hidden record of the decisions that wordkin wrote to a review file, to notice when the file loses one.

It is JSON: a list of `[word, neighbor, decision, *overwritten]`, with null for a decision that was taken back.
That of a search rule ends with an object of the rule's cells, since a row restored with no weight would have 1.
It is replaced whole, so that it is never half written, and any reviewer who may write to the folder can add to it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.errors import WordkinError
from wordkin.io.output import copy_access, replacing
from wordkin.io.reviews import journal_path
from wordkin.runtime.progress import note

Pair = tuple[str, str]
Cells = tuple[tuple[str, object], ...]


class Entry(NamedTuple):
    decision: str | None
    overwritten: frozenset[str] = frozenset()  # the pair's earlier decisions
    rule: Cells = ()  # the row's further cells, if it has a weight

    def is_lost(self, held: str | None) -> bool:
        """Whether a file that holds this instead could be an older copy. Anything else was typed, and is meant."""
        return held != self.decision and (held is None or held in self.overwritten)

    def followed_by(self, decision: str | None, held: str | None, rule: Cells) -> "Entry":
        return Entry(
            decision,
            self.overwritten.union(filter(None, (self.decision, held))) - {decision},
            rule or self.rule,
        )


Entries = dict[Pair, Entry]


def _entry(decision: str | None, *rest: Any) -> Entry:
    if rest and isinstance(rest[-1], dict):
        return Entry(decision, frozenset(rest[:-1]), tuple(rest[-1].items()))
    return Entry(decision, frozenset(rest))


class Journal:
    def __init__(self, review: Path) -> None:
        self.review, self.path = review, journal_path(review)
        self._noted = False
        self._known: tuple[bytes, Entries] = b"[]", {}  # what it last held, so that it is parsed once
        self._texts: dict[tuple[Pair, Entry], str] = {}

    def read(self) -> Entries:
        """The last decision on each pair, with the words as the review file spells them."""
        self._follow_access()
        try:
            content, known = self.path.read_bytes(), self._known
            if content != known[0]:
                entries = {(word, neighbor): _entry(*rest) for word, neighbor, *rest in json.loads(content)}
                known = self._known = content, entries
            return known[1]
        except FileNotFoundError:
            return {}
        except PermissionError:
            if not self._noted:
                self._noted = True
                note(
                    f"You may not read {self.path}, so lost decisions go unnoticed. "
                    "It takes on the review file's permissions when its owner next opens the review."
                )
            return {}
        except (OSError, ValueError, TypeError) as error:
            raise WordkinError(
                f"Cannot read the journal {self.path}. Delete it to go on with {self.review} as it is."
            ) from error

    def write(self, entries: Entries) -> None:
        if self.path.exists() and not os.access(self.path, os.R_OK):
            return  # replacing it would drop another reviewer's entries
        if not entries:
            self.path.unlink(missing_ok=True)
            return
        with replacing(self.path) as scratch:
            copy_access(self.review, scratch)
            texts = [self._texts.get(item) or self._text(*item) for item in entries.items()]
            content = f"[{', '.join(texts)}]".encode()
            scratch.write_bytes(content)
        self._known = content, entries
        self._follow_access()

    def _text(self, pair: Pair, entry: Entry) -> str:
        rule = [dict(entry.rule)] if entry.rule else []
        text = self._texts[pair, entry] = json.dumps(
            [*pair, entry.decision, *sorted(entry.overwritten), *rule]
        )
        return text

    def _follow_access(self) -> None:
        with suppress(OSError):  # only its owner can follow a chmod of the review file
            copy_access(self.review, self.path)
