"""`study contexts`: Peirsman's experiments on one corpus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from wordkin import kwargs
from wordkin.building.model_settings import in_language, make_settings
from wordkin.corpus.language import stop_list
from wordkin.corpus.sources import Corpus
from wordkin.errors import WordkinError
from wordkin.evaluation.associations import Associations
from wordkin.evaluation.datasets import encoding_of
from wordkin.evaluation.gold import read_norms
from wordkin.evaluation.taxonomic_relations import Taxonomy
from wordkin.io.paths import PathLike
from wordkin.measures.choice import choose
from wordkin.options import with_options
from wordkin.scorers.network import WordNet
from wordkin.settings import ContextStudyOptions, ContextStudySettings, MeasureOptions
from wordkin.studies.findings import METHOD, Section, listed
from wordkin.studies.material import Material, described_options, local_paths, open_wordnet
from wordkin.studies.peirsman import relatedness
from wordkin.studies.peirsman.models import Census, find_neighbors, fitted, model_options, take_census
from wordkin.studies.peirsman.similarity import Nearest, Outcomes, environment, similarity, sparseness
from wordkin.studies.plots import require_matplotlib
from wordkin.studies.publishing import Study, publish, report_files
from wordkin.studies.steps import Steps, open_steps

Norms = Mapping[str, Sequence[str]]


@with_options
def study_contexts(
    corpus: Corpus,
    output: PathLike,
    *,
    wordnet: PathLike | WordNet,
    force: bool = False,
    **options: Unpack[kwargs.ContextStudyOptions],
) -> Study:
    """Compare thirteen kinds of context as Peirsman (2008) does, and write a report into the folder `output`.

    A run that was interrupted goes on where it stopped. A finished report is replaced only with `force`.
    """
    require_matplotlib()
    chosen, settings = ContextStudyOptions.pick(options), ContextStudySettings.pick(options)
    # A wrong one is refused before the work.
    choose(MeasureOptions(measure=settings.measure, weighting=settings.weighting))
    norms, stop_words = chosen.norms, chosen.stop_words
    folder, notes = Path(output).expanduser(), list[str]()
    outputs = report_files(folder, force=force)
    net, net_identity = open_wordnet(wordnet)
    responses = None if norms is None else read_norms(norms, encoding=encoding_of(norms, chosen.encoding))
    material = Material.open(corpus, chosen, chosen.threads)
    stops = _stop_list(stop_words, net, notes)
    with open_steps(folder, [*material.inputs, *local_paths(wordnet, norms, stop_words)]) as steps:
        material = material.parsed_into(steps.folder)
        census = take_census(steps, material, net, net_identity, settings, stops)
        settings = fitted(settings, census, notes)
        run = _Searches(steps, material, settings, census, notes)
        associations = _associations(responses, census.nouns, settings.k, notes)
        sections = _sections(run.whole(), run.tenth(), Taxonomy(net, census.nouns), associations)
        return publish(
            outputs,
            title="Similar words and related words",
            lead=f"The experiments of Peirsman (2008), Word Space Models of Semantic Similarity and Relatedness, "
            f"on {census.tokens:,} tokens and their {len(census.nouns):,} most frequent nouns.",
            notes=notes,
            sections=list(sections),
            settings=[
                *material.described,
                ("wordnet", net.title),
                ("norms", norms or "none"),
                (
                    "stop list",
                    f"{len(stops):,} words, which are left out of the nouns too: {' '.join(stops[:12])} …",
                ),
                *vars(settings).items(),
                ("tests", METHOD),
                *((name, described_options(own)) for name, own in run.models.items()),
            ],
        )


def _stop_list(given: PathLike | Iterable[str] | None, net: WordNet, notes: list[str]) -> list[str]:
    if given is None and stop_list(net.language) is None:
        notes.append(f"There is no stop list for the language of {net.title}. Give one with --stop-words.")
        return []
    settings = make_settings(
        {"stop_words": net.language if given is None else given, "language": net.language}
    )
    return list(in_language(settings, settings.reading).vocabulary.stop_words)


@dataclass(frozen=True)
class _Searches:
    """Each model's neighbours, on the whole corpus and on a tenth of it."""

    steps: Steps
    material: Material
    settings: ContextStudySettings
    census: Census
    notes: list[str]

    @property
    def models(self) -> dict[str, dict[str, Any]]:
        return model_options(self.settings, self.census, parsed=self.material.is_parsed)

    def whole(self) -> Outcomes:
        if not self.material.is_parsed:
            self.notes.append(
                "The corpus has no parse, so the two syntactic models are missing, and the nouns are the words "
                "that the wordnet has as nouns. Give CoNLL-U, or add --parser."
            )
        found = self._find("whole", lambda: nullcontext(self.material), self.models, self.settings.k)
        if not found:
            raise WordkinError("No noun has a neighbour in any model. Add text, or try --no-cut-offs.")
        if empty := [name for name in self.models if name not in found]:
            self.notes.append(f"No noun has a neighbour in {listed(empty)}, so the report leaves that out.")
        return found

    def tenth(self) -> Outcomes:
        models = {name: options for name, options in self.models.items() if name != "document"}
        try:
            return self._find(
                "tenth", lambda: self.material.sample(_every_tenth, self.steps.folder), models, 1
            )
        except WordkinError as error:
            self.notes.append(f"The models of a tenth of the corpus are missing. {error}")
            return {}

    def _find(self, size: str, source: Any, models: dict[str, dict[str, Any]], k: int) -> Outcomes:
        search = {"k": k, "measure": self.settings.measure, "weighting": self.settings.weighting}
        identity = self.material.identity, size
        found = find_neighbors(self.steps, identity, source, models, self.census.nouns, **search)
        return {name: neighbors for name, neighbors in found.items() if (neighbors >= 0).any()}


def _every_tenth(stretch: int) -> bool:
    return stretch % 10 == 0


def _associations(norms: Norms | None, nouns: list[str], k: int, notes: list[str]) -> Associations | None:
    if norms is None:
        notes.append(
            "Without association norms, the half on relatedness is left out. Give them with --norms."
        )
        return None
    return Associations(norms, nouns, "the norms", k)


def _sections(
    whole: Outcomes, tenth: Outcomes, taxonomy: Taxonomy, norms: Associations | None
) -> Iterator[Section]:
    nearest = Nearest.of(whole, taxonomy)
    yield similarity(nearest)
    yield environment(nearest)
    sizes: dict[str, Sequence[Outcomes]] = {"wup": (nearest.wup, Nearest.of(tenth, taxonomy).wup)}
    responses: Outcomes = {}
    if norms is not None:
        yield relatedness.relatedness(norms, whole)
        yield relatedness.associations_in_wordnet(norms, taxonomy.net)
        sizes["precision_at_1"] = [relatedness.nearest_is_response(norms, size) for size in (whole, tenth)]
        responses = sizes["precision_at_1"][0]
    yield relatedness.overlap(nearest, responses)
    yield sparseness(sizes)
