"""Which words and neighbours a thesaurus lists."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from math import inf
from typing import Any

from wordkin.errors import WordkinError, check_integer, check_number
from wordkin.model.model import Model
from wordkin.scorers.scorer import MAX_K, Scorer, Scoring


def model_of(scorer: Scorer) -> Model | None:
    """The counts behind a space, or behind a scorer that is made from one."""
    return getattr(getattr(scorer, "space", scorer), "model", None)


def require_model(scorer: Scorer, job: str) -> Model:
    model = model_of(scorer)
    if not isinstance(model, Model):
        raise WordkinError(f"{job} needs a wordkin model. Make one with: wordkin build CORPUS -o MODEL")
    return model


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The lists, `top` and `min_frequency` apply before the search. The rest thin its `k` nearest."""

    k: int = 100
    words: Iterable[str] | None = None
    among: Iterable[str] | None = None
    exclude: Iterable[str] | None = None
    top: int | None = None
    min_frequency: int | None = None
    fold_inflections: str | None = None  # a language
    mutual: bool = False
    min_score: float | None = None
    max_distance: float | None = None

    def __post_init__(self) -> None:
        check_integer("k", self.k, 1, MAX_K)
        for name in ("words", "among", "exclude"):
            if (listed := getattr(self, name)) is not None:  # an iterator could be read only once
                object.__setattr__(self, name, (listed,) if isinstance(listed, str) else tuple(listed))
        for name in ("top", "min_frequency"):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1)
        for name in ("min_score", "max_distance"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), -inf)

    @classmethod
    def split(cls, options: Mapping[str, Any]) -> tuple["Selection", dict[str, Any]]:
        """A selection from the options that belong to one, and the other options."""
        own = {field.name for field in fields(cls)}
        given = {name: value for name, value in options.items() if value is not None}
        rest = {name: value for name, value in given.items() if name not in own}
        return cls(**{name: value for name, value in given.items() if name in own}), rest

    def check_bounds(self, scoring: Scoring) -> None:
        wrong, right = ("max_distance", "min_score")[:: 1 if scoring.kind == "similarity" else -1]
        if getattr(self, wrong) is not None:
            raise WordkinError(f"{scoring.name} is a {scoring.kind}, so {wrong} does not apply. Use {right}.")

    def heads_and_candidates(
        self, scorer: Scorer, pos: str | None = None
    ) -> tuple[Sequence[str], Sequence[str] | None]:
        """The head words, and the words that may be their neighbours: None for all."""
        tagged = str if pos is None else scorer.using(pos=pos).tagged
        heads = scorer.words if self.words is None else scorer.known(map(tagged, self.words), "words")
        candidates = None if self.among is None else scorer.known(map(tagged, self.among), "among")
        if barred := self._barred(scorer, pos):
            heads = [word for word in heads if word not in barred]
            candidates = [w for w in (scorer.words if candidates is None else candidates) if w not in barred]
        if not heads or candidates == []:
            lacking = "candidate" if heads else "head word"
            raise WordkinError(f"No {lacking} passes the word lists and filters. Loosen one of them.")
        return heads, candidates

    def _barred(self, scorer: Scorer, pos: str | None) -> set[str | None]:
        barred: set[str | None] = set(scorer.words[self.top :] if self.top else ())
        if self.exclude is not None:
            barred |= set(map(scorer.resolve, self.exclude)) - {None}
        if self.min_frequency is not None:
            counted = require_model(scorer, "min_frequency")
            rare = (counted.frequencies < self.min_frequency).nonzero()[0]
            barred.update(counted.words[row] for row in rare.tolist())
        if pos is not None and (model := model_of(scorer)) is not None and model.tags is not None:
            tag = pos.upper() if pos.upper() in model.tags else None  # else it is a wordnet's own
            barred.update(
                word for word, own in zip(model.words, model.tags, strict=True) if tag and own != tag
            )
        return barred
