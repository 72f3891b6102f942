"""Building models from a corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

from wordkin import keywords
from wordkin.building.assembly import assemble, chosen_tags
from wordkin.building.corpus_evidence import CorpusEvidence, needs_of
from wordkin.building.options import barriers_of_lists, make_settings
from wordkin.building.reading import Reading, check_formats, read_texts
from wordkin.building.session import Session
from wordkin.building.splitting import read_sources
from wordkin.corpus.reader import Text
from wordkin.corpus.sources import Corpus, list_sources
from wordkin.counting.workers import Workers
from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.model.model import Model
from wordkin.model.privacy import PRIVATE, Barriers, barriers_to
from wordkin.options import declared, with_options
from wordkin.runtime.scratch import scratch_folder
from wordkin.scorers.space import Space
from wordkin.settings import Resources, Settings


@with_options
def build(
    corpus: Corpus | None = None,
    *,
    texts: Iterable[Text] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    **options: Unpack[keywords.BuildOptions],
) -> Space:
    """Count the contexts of every word.

    `corpus` is a file, a folder, a URL, or several. `texts` are documents instead, each a string or a list of
    tokens. With `output` the model is saved too, and `force` lets it replace an earlier one.

    With no context option, the tuned default is built.
    """
    session = Session(output=output, force=force, resources=Resources.pick(options))
    recipe = make_settings(_of_model(options))
    with session.workers() as workers:
        reading, barriers = _read(corpus, texts, [recipe], workers)
        return session.deliver(_model(reading, barriers | barriers_of_lists(options), recipe, workers))


@with_options
def build_many(
    corpus: Corpus | None,
    models: Mapping[str, Mapping[str, Any]],
    *,
    texts: Iterable[Text] | None = None,
    **shared: Unpack[keywords.BuildOptions],
) -> Iterator[tuple[str, Space]]:
    """Build several models from one reading of a corpus, each when it is asked for.

    `models` gives each one's name and its own options, which add to the `shared` ones. Each model equals the
    one that `build` makes from the same options.
    """
    session = Session(resources=Resources.pick(shared))
    chosen = {name: _of_model(shared) | dict(own) for name, own in models.items()}
    recipes = {name: make_settings(options) for name, options in chosen.items()}
    if len({recipe.reading for recipe in recipes.values()}) > 1:
        raise WordkinError("Models that share a reading must have the same tokenizer, case rule and parser.")
    if not recipes:
        return
    with session.workers() as workers:
        reading, barriers = _read(corpus, texts, list(recipes.values()), workers)
        for name, recipe in recipes.items():
            with scratch_folder(workers.room.folder) as folder:
                yield (
                    name,
                    Space(
                        _model(
                            reading,
                            barriers | barriers_of_lists(chosen[name]),
                            recipe,
                            workers.in_folder(folder),
                        )
                    ),
                )


def _model(reading: Reading, barriers: Barriers, recipe: Settings, workers: Workers) -> Model:
    model = assemble(CorpusEvidence.of(reading, recipe, workers), recipe, workers)
    return replace(model, barriers=barriers)


def _of_model(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in declared(Resources)}


def _read(
    corpus: Corpus | None, texts: Iterable[Text] | None, recipes: list[Settings], workers: Workers
) -> tuple[Reading, Barriers]:
    if (corpus is None) == (texts is None):
        raise WordkinError("Give either a corpus of files or texts=[...], and not both.")
    for recipe in recipes:
        chosen_tags(recipe)
    needs = needs_of(recipes)
    if corpus is None:
        check_formats([], needs)
        return read_texts(texts, needs, workers.room), PRIVATE  # type: ignore[arg-type]
    listing = list_sources(corpus, needs.settings)
    check_formats(listing.sources, needs)
    reading = read_sources(listing.sources, needs, workers)
    reading.notes.update(listing.left_out)
    return reading, barriers_to(source.location for source in listing.sources)
