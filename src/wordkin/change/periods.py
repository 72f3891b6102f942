"""The models that `build --by` wrote, in the order of their names."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from wordkin.change.corpora import Corpora
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError, counted
from wordkin.io.paths import PathLike, user_path
from wordkin.model.file_format import MANIFEST, is_model
from wordkin.runtime.cache import file_stamp
from wordkin.scorers.opening import as_scorer
from wordkin.scorers.scorer import Scorer

Periods = PathLike | Mapping[str, Scorer | PathLike]

_WAY_OUT = "Make a folder of them with: wordkin build CORPUS --by year:10 -o FOLDER"
_SPAN = re.compile(r"(\d+)-(\d+)")


def open_periods(given: Periods, corpus: Corpus | None, parser: str | None, resample: str | None) -> Corpora:
    """The last that were opened stay open for as long as their models are the same, so the next word is quick."""
    if isinstance(given, Mapping):
        models = {str(name): model for name, model in given.items()}
    elif isinstance(given, str | os.PathLike):
        models = dict(in_folder(given))
    else:
        raise WordkinError(f"Expected a folder of models, or a dict of them by period, not {given!r:.60}.")
    if len(models) < 2:
        raise WordkinError(
            f"Trends need two models or more, and found {counted(len(models), 'model')}. {_WAY_OUT}"
        )
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    stamped = tuple((name, model, _stamp(model)) for name, model in models.items())
    corpora = _opened(stamped, None if paths is None else tuple(map(str, paths)), parser, resample)
    if corpora.gone:  # the text may be back next time
        _opened.cache_clear()
    return corpora


def holds_periods(given: PathLike) -> bool:
    folder = Path(given).expanduser()
    return not is_model(folder) and any(map(is_model, folder.glob("*.wk")))


def in_folder(given: PathLike) -> list[tuple[str, Path]]:
    """Each period's name and model."""
    folder = user_path(given)
    if is_model(folder) or not folder.is_dir():
        problem = (
            "is one model" if is_model(folder) else "is no folder" if folder.exists() else "does not exist"
        )
        raise WordkinError(f"{given} {problem}, and trends need a model for each period. {_WAY_OUT}")
    paths = sorted((path for path in folder.absolute().glob("*.wk") if is_model(path)), key=_in_order)
    spans = [found for path in paths if (found := _SPAN.fullmatch(path.stem))]
    for one, other in pairwise(spans):
        if int(one[1]) <= int(other[1]) <= int(one[2]):
            raise WordkinError(
                f"The periods {one[0]} and {other[0]} in {given} overlap. Move those of an earlier build away."
            )
    return [(path.stem, path) for path in paths]


def _in_order(path: Path) -> list[str | int]:
    """`900-999` comes before `1000-1099`."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", path.stem))]


def _stamp(model: object) -> object:
    if isinstance(model, Scorer):
        return None
    manifest = Path(model).expanduser() / MANIFEST if isinstance(model, str | os.PathLike) else None
    if manifest is None or not manifest.is_file():
        as_scorer(model).require_space("trends")  # type: ignore[arg-type]  # says what it is instead
        return None
    return manifest.absolute(), *file_stamp(manifest)


@lru_cache(maxsize=1)
def _opened(
    models: tuple[tuple[str, Scorer | PathLike, object], ...],
    corpus: Corpus | None,
    parser: str | None,
    resample: str | None,
) -> Corpora:
    names, scorers = [name for name, _, _ in models], [as_scorer(model) for _, model, _ in models]
    corpora = [corpus] * len(names)
    return Corpora(scorers, names, "trends", corpora=corpora, parser=parser, resample=resample, periods=True)
