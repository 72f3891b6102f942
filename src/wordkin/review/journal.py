"""A hidden record of the decisions that wordkin wrote to a review file, to notice when the file loses one.

It is JSON: a list of `[word, neighbor, decision, *overwritten]`, with null for a decision that was taken back.
It is replaced whole, so that it is never half written, and any reviewer who may write to the folder can add to it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordkin.errors import WordkinError
from wordkin.io.output import copy_access, replacing
from wordkin.io.reviews import journal_path
from wordkin.runtime.progress import note

Pair = tuple[str, str]


class Entry(NamedTuple):
    decision: str | None
    overwritten: frozenset[str] = frozenset()  # the pair's earlier decisions

    def is_lost(self, held: str | None) -> bool:
        """Whether a file that holds this instead could be an older copy. Anything else was typed, and is meant."""
        return held != self.decision and (held is None or held in self.overwritten)

    def followed_by(self, decision: str | None, held: str | None) -> "Entry":
        return Entry(decision, self.overwritten.union(filter(None, (self.decision, held))) - {decision})


Entries = dict[Pair, Entry]


class Journal:
    def __init__(self, review: Path) -> None:
        self.review, self.path = review, journal_path(review)
        self._noted = False

    def read(self) -> Entries:
        """The last decision on each pair, with the words as the review file spells them."""
        self._follow_access()
        try:
            return {
                (word, neighbor): Entry(made, frozenset(overwritten))
                for word, neighbor, made, *overwritten in json.loads(self.path.read_bytes())
            }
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
            rows = [[*pair, made, *sorted(overwritten)] for pair, (made, overwritten) in entries.items()]
            scratch.write_bytes(json.dumps(rows).encode())
        self._follow_access()

    def _follow_access(self) -> None:
        with suppress(OSError):  # only its owner can follow a chmod of the review file
            copy_access(self.review, self.path)
