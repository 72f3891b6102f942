"""The gold data of the study: rated sets over one list of pairs, and labelled relations."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wordkin.errors import WordkinError
from wordkin.evaluation.evaluate import implied_protocol
from wordkin.evaluation.gold import read_rated_pairs, read_relations
from wordkin.io.output import PathLike
from wordkin.results import Table
from wordkin.studies.mohammad_hirst.judge import RatedSet


@dataclass(frozen=True)
class Gold:
    given: list[PathLike]
    pairs: list[tuple[str, str]]  # those of all rated sets, each once
    sets: list[RatedSet]
    relations: Table | None

    @classmethod
    def read(
        cls, gold: PathLike | Iterable[PathLike], score_column: str | int | None, encoding: str
    ) -> "Gold":
        given = [gold] if isinstance(gold, str | os.PathLike) else list(gold)
        kinds = [implied_protocol(one, encoding) for one in given]
        rated = [one for one, kind in zip(given, kinds, strict=True) if kind == "pairs"]
        labelled = [one for one, kind in zip(given, kinds, strict=True) if kind == "direction"]
        if others := [one for one in given if one not in rated + labelled]:
            raise WordkinError(
                f"{others[0]} holds neither rated pairs nor labelled relations. Leave it out of --gold."
            )
        if not rated:
            raise WordkinError("--gold needs rated pairs: a file, or a set such as simlex999.")
        if len(labelled) > 1:
            raise WordkinError(f"{labelled[0]} and {labelled[1]} both hold labelled relations. Give one.")
        read = [read_rated_pairs(one, score_column=score_column, encoding=encoding) for one in rated]
        name, times = Counter(each.name for each in read).most_common(1)[0]
        if times > 1:
            raise WordkinError(f"--gold has {times} sets called {name}. Give each once, under its own name.")
        places: dict[tuple[str, str], int] = {}
        sets = [
            RatedSet(
                each.name,
                np.array([places.setdefault(pair, len(places)) for pair in each.pairs]),
                each.ratings,
            )
            for each in read
        ]
        return cls(
            given, list(places), sets, read_relations(labelled[0], encoding=encoding) if labelled else None
        )
