"""The models that the explorer shows, and the choices that each offers."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from wordkin.errors import WordkinError
from wordkin.measures.catalogue import MEASURES
from wordkin.measures.choice import choose, weightings_for
from wordkin.measures.measure import Measure
from wordkin.model.weightings import WEIGHTINGS
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import Space
from wordkin.settings import MeasureOptions
from wordkin.wordnet import measures as network

_ACCENTS = re.compile("[\u0300-\u036f]")
_EXAMPLES = 14


@dataclass(frozen=True, eq=False)
class Served:
    name: str
    scorer: Scorer

    @property
    def space(self) -> Space | None:
        return self.scorer.space

    def require_space(self) -> Space:
        if self.space is None:
            raise WordkinError(f"{self.name} has no corpus behind it. Choose a wordkin model.")
        return self.space

    def frequency(self, word: str) -> int | None:
        return self.space.frequency(word) if self.space and word in self.space else None

    def completions(self, prefix: str, k: int) -> list[str]:
        """The word itself, then the commonest that start with it, whatever their case and accents."""
        start = _folded(prefix.lstrip())
        found = (w for w, key in zip(self.scorer.words, self._keys, strict=True) if key.startswith(start))
        exact = self.scorer.resolve(prefix)
        return list(dict.fromkeys([*([exact] if exact else []), *islice(found, k)]))[:k]

    @cached_property
    def _keys(self) -> list[str]:
        return [_folded(word) for word in self.scorer.words]

    def describe(self) -> dict[str, Any]:
        model = self.space.model if self.space else None
        offered = self.scorer.measures if model else ()  # vectors have a cosine, but nothing to choose
        measures = [_distributional(m) for name, m in MEASURES.items() if name in offered]
        measures += [_network(m) for name, m in network.MEASURES.items() if name in self.scorer.measures]
        return {
            "name": self.name,
            "kind": self.scorer.family,
            "words": len(self.scorer.words),
            "tokens": model and model.summary.get("tokens"),
            "corpus": model is not None,
            "relations": model is not None and model.primary.relations is not None,
            "examples": self._examples(),
            "measures": measures,
            "weightings": [
                {"name": w.name, "definition": w.definition, "parameters": w.parameters}
                for w in (WEIGHTINGS.values() if model else ())
            ],
            "pos": list(self.scorer.parts_of_speech),
        }

    def _examples(self) -> list[str]:
        """Words to start from: frequent, but past the function words."""
        words = self.scorer.words
        stretch = words[len(words) // 200 : len(words) // 25] if len(words) > 1000 else words
        plain = [word for word in stretch if len(word) > 3 and word[0].isalpha()] or list(stretch)
        return plain[:: max(len(plain) // _EXAMPLES, 1)][:_EXAMPLES]


def _folded(word: str) -> str:
    folded = word.casefold()
    return folded if folded.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", folded))


def _distributional(measure: Measure) -> dict[str, Any]:
    def takes(**modifier: Any) -> bool:
        try:
            choose(MeasureOptions(measure=measure.name, **modifier))
        except WordkinError:
            return False
        return True

    modifiers = {
        "symmetrize": not measure.symmetric,
        "by_relation": takes(by_relation="mean"),
        "shared_only": takes(shared_only=True),
    }
    return {
        "name": measure.name,
        "family": "corpus",
        "kind": measure.kind,
        "advice": measure.advice,
        "weighting": measure.weighting,
        "weightings": weightings_for(measure),
        "parameters": measure.parameters,
        "modifiers": [name for name, applies in modifiers.items() if applies],
    }


def _network(measure: network.Measure) -> dict[str, Any]:
    about = {"name": measure.name, "family": "wordnet", "kind": measure.kind, "advice": measure.advice}
    return about | {"weighting": None, "weightings": [], "parameters": {}, "modifiers": []}
