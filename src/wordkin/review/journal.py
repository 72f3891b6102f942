"""A hidden record of the decisions that wordkin wrote to a review file, to notice when the file loses one.

It is JSON: a list of `[word, neighbor, decision]`, with null for a decision that was taken back. It is
replaced whole, so that it is never half written, and any reviewer who may write to the folder can add to it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.output import replacing
from wordkin.runtime.progress import note

Pair = tuple[str, str]
Entries = dict[Pair, str | None]


def journal_path(review: Path) -> Path:
    review = review.resolve()
    return review.with_name(f".{review.name}.journal")


class Journal:
    def __init__(self, review: Path) -> None:
        self.review, self.path = review, journal_path(review)
        self._noted = False

    def read(self) -> Entries:
        """The last decision on each pair, with the words as the review file spells them."""
        self._follow_access()
        try:
            return {(word, neighbor): made for word, neighbor, made in json.loads(self.path.read_bytes())}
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
            scratch.write_bytes(json.dumps([[*pair, made] for pair, made in entries.items()]).encode())
        self._follow_access()

    def _follow_access(self) -> None:
        with suppress(OSError):  # only its owner can follow a chmod of the review file
            copy_access(self.review, self.path)


def copy_access(source: Path, target: Path) -> None:
    """Give `target` the group and mode of `source`, if that exists. Another group gets what everyone has."""
    if os.name != "posix" or not source.exists() or target.is_symlink():
        return
    wanted, now = source.stat(), target.stat()
    mode = wanted.st_mode & 0o777
    if now.st_gid != wanted.st_gid:
        try:
            os.chown(target, -1, wanted.st_gid)
        except OSError:
            mode &= 0o707 | (mode & 0o007) << 3
    if now.st_mode & 0o777 != mode:
        target.chmod(mode)
