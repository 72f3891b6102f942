"""Opening whatever the command line's MODEL names."""

from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.space import load

WORDNET_PREFIX = "wordnet:"


def names_wordnet(name: str) -> bool:
    """With the prefix; or without it, where the path can be nothing else."""
    is_lmf = name.lower().endswith((".xml", ".xml.gz", ".xml.xz"))
    return name.startswith(WORDNET_PREFIX) or is_lmf or Path(name, "data.noun").is_file()


def open_scorer(
    model: str,
    *,
    wordnet: str | None = None,
    concepts: bool = False,
    concept_size: int | None = None,
    ic: str | None = None,
    encoding: str = "utf-8",
) -> Scorer:
    """A model folder, a word2vec file or `wordnet:PATH_OR_ID`; with `wordnet`, a model combined with one."""
    if concepts and wordnet is None:
        raise WordkinError("--concepts needs a wordnet. Name one with --wordnet.")
    if concept_size is not None and not concepts:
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
    if Path(model).is_file() and wordnet is None:
        from wordkin.scorers.vectors import Vectors

        return Vectors.load(model, encoding=encoding)
    space = load(model)
    if wordnet is None:
        return space
    from wordkin.scorers.concepts import Concepts
    from wordkin.scorers.hybrid import Hybrid
    from wordkin.scorers.network import WordNet

    net = WordNet.load(wordnet, ic=ic, encoding=encoding)
    return Concepts(space, net, concept_size=concept_size) if concepts else Hybrid(space, net)
