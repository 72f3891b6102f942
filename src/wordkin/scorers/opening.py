"""Opening whatever a path or the command line's MODEL names."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from wordkin import kwargs
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.options import with_options
from wordkin.results import Table, Thesaurus
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import load
from wordkin.settings import ScorerOptions

WORDNET_PREFIX = "wordnet:"


def names_wordnet(name: str) -> bool:
    """With the prefix; or without it, where the path can be nothing else."""
    is_lmf = name.lower().endswith((".xml", ".xml.gz", ".xml.xz"))
    return name.startswith(WORDNET_PREFIX) or is_lmf or Path(name, "data.noun").is_file()


def as_scorer(given: Scorer | PathLike) -> Scorer:
    """Wherever a function takes a scorer, the path of one will do."""
    if not isinstance(given, Scorer | str | os.PathLike):
        raise WordkinError(f"Expected a scorer or the path of one, not {given!r:.60}.")
    return given if isinstance(given, Scorer) else open_scorer(os.fspath(given), ScorerOptions())


def open_scorer(model: str, options: ScorerOptions) -> Scorer:
    """A model folder, a word2vec file or `wordnet:PATH_OR_ID`; with a wordnet among the options, a model and that."""
    wordnet, concepts, ic, encoding = options.wordnet, options.concepts, options.ic, options.encoding
    if concepts and wordnet is None:
        raise WordkinError("--concepts needs a wordnet. Name one with --wordnet.")
    if options.concept_size is not None and not concepts:
        raise WordkinError("--concept-size goes with --concepts.")
    if names_wordnet(model):
        if wordnet is not None:
            raise WordkinError(f"--wordnet adds a wordnet to a model, but {model} is a wordnet itself.")
        from wordkin.scorers.network import WordNet

        return WordNet.load(model.removeprefix(WORDNET_PREFIX), ic=ic, encoding=encoding)
    if ic is not None and (wordnet is None or concepts):
        raise WordkinError(
            "--ic applies to a wordnet's measures. Use it with wordnet:PATH_OR_ID or --wordnet."
        )
    if Path(model).expanduser().is_file() and wordnet is None:
        from wordkin.scorers.vectors import Vectors

        return Vectors.load(model, encoding=encoding)
    space = load(model)
    if wordnet is None:
        return space
    from wordkin.scorers.concepts import Concepts
    from wordkin.scorers.hybrid import Hybrid
    from wordkin.scorers.network import WordNet

    net = WordNet.load(wordnet, ic=ic, encoding=encoding)
    return Concepts(space, net, concept_size=options.concept_size) if concepts else Hybrid(space, net)


@with_options
def filtered_thesaurus(
    scorer: Scorer | PathLike, k: int = 100, **options: Unpack[kwargs.ThesaurusOptions]
) -> Thesaurus:
    """`Scorer.thesaurus`, of a scorer or of the one at a path."""
    return as_scorer(scorer).using(**options).thesaurus(k)


@with_options
def entries(  # type: ignore[misc]
    space: Scorer | PathLike,
    words: Iterable[str] | None = None,
    k: int = 10,
    **options: Unpack[kwargs.EntryOptions],
) -> Table:
    """The neighbours of `words`, or of every word, sorted into relations, with up to `k` of each.

    The columns are `word`, `neighbor`, `relation`, `rank` and `confidence`. `top` limits the head words alone.
    """
    relations = as_scorer(space).require_space("An entry").relations
    if isinstance(words, os.PathLike):
        return relations(words=words, **options).entries(None, k)
    return relations(**options).entries(words, k)
