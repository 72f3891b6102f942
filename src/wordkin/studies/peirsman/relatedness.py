"""§4.2: how many of people's associations each model finds among a noun's neighbours."""

from collections import Counter

import numpy as np

from wordkin.evaluation.associations import Associations
from wordkin.evaluation.taxonomic_relations import ENVIRONMENT
from wordkin.scorers.network import WordNet
from wordkin.studies import plots
from wordkin.studies.findings import FEWEST, Section, all_scored, leader, mean, of_means
from wordkin.studies.peirsman.models import family
from wordkin.studies.peirsman.similarity import Nearest, Outcomes, trends

_WINDOWS = [f"window-{size}" for size in (1, 3, 5, 10, 20)]
PUBLISHED_PRECISION = {"syntax": 0.443} | dict(
    zip(_WINDOWS, (0.297, 0.350, 0.366, 0.389, 0.382), strict=True)
)
PUBLISHED_F = {"syntax": 0.111} | dict(zip(_WINDOWS[1:], (0.120, 0.127, 0.122, 0.115), strict=True))


def relatedness(norms: Associations, neighbors: Outcomes) -> Section:
    section, models = Section("associations", "Which contexts find associated words?"), list(neighbors)
    trials = {model: norms.judge(found) for model, found in neighbors.items()}
    common = np.logical_and.reduce([trial.covered for trial in trials.values()])
    if (cues := int(common.sum())) < FEWEST:
        section.answer = f"The data cannot tell: too few cues have neighbours in every model ({cues})."
        return section
    values = {model: trial.values[common] for model, trial in trials.items()}
    peaks = {model: norms.peak(found) for model, found in values.items()}
    first = {model: found[:, 0] for model, found in values.items()}
    best_f = {model: _parts_of_f(values[model], peak["k"], peak["f"]) for model, peak in peaks.items()}
    at_one, tests_at_one = leader(first, "precision of the nearest neighbour")
    at_best, tests_at_best = leader(best_f, "F score")
    claims, best = trends(first), max(models, key=lambda model: peaks[model]["f"])
    section.answer = " ".join([at_one, *(claim.sentence() for claim in claims), at_best])
    section.parts += [
        f"§4.2. The norms have {len(common):,} cues with a response among the nouns, and {cues:,} of them have "
        "neighbours in every model. As in the paper, a model's best F is at the number of neighbours that suits it.",
        plots.curves(
            "retrieval",
            f"Figure 3. Precision, recall and F of {best}, the model with the highest F.",
            {name: norms.curve(values[best])[name.lower()] for name in ("precision", "recall", "F")},
            "neighbours",
        ),
        plots.bars(
            "associations",
            "Figure 4. How often the nearest neighbour is an association, and the best F.",
            models,
            list(map(family, models)),
            {"precision at 1": list(map(mean, first.values())), "best F": [p["f"] for p in peaks.values()]},
        ),
    ]
    section.show(
        "Associations found.", [_row(section, model, first[model], peaks[model]) for model in models]
    )
    section.add_tests("Paired tests of the nearest neighbour's precision.", claims, "precision_at_1")
    section.add_tests("Paired tests of the best F.", trends(best_f), "best_f")
    section.add_lead("precision", tests_at_one, "precision_at_1")
    section.add_lead("F", tests_at_best, "best_f")
    return section


def _parts_of_f(values: np.ndarray, k: int, f: float) -> np.ndarray:
    """A value for each cue whose mean is F at `k`. F is a ratio of sums, so these are the delta method's."""
    sizes = k + values[:, -1]
    return f + (2 * values[:, :k].sum(axis=1) - f * sizes) / sizes.mean()


def _row(section: Section, model: str, first: np.ndarray, peak: dict[str, float]) -> dict[str, object]:
    figures = {"hits_at_1": int(first.sum()), "precision_at_1": mean(first), "best_f": peak["f"]}
    figures |= {
        "best_k": peak["k"],
        "precision_at_best_k": peak["precision"],
        "recall_at_best_k": peak["recall"],
    }
    for metric, value in figures.items():
        section.record(model, metric, value, n=len(first))
    return {
        "model": model,
        "hits at 1": figures["hits_at_1"],
        "precision at 1": figures["precision_at_1"],
        "paper's precision": PUBLISHED_PRECISION.get(model),
        "best F": peak["f"],
        "paper's F": PUBLISHED_F.get(model),
        "at k": peak["k"],
        "precision": peak["precision"],
        "recall": peak["recall"],
    }


def nearest_is_response(norms: Associations, neighbors: Outcomes) -> Outcomes:
    """1 or 0 for each noun; NaN if it is no cue, or has no neighbour."""
    outcomes = {model: np.full(len(norms.nouns), np.nan) for model in neighbors}
    for model, found in neighbors.items():
        outcomes[model][list(norms.responses)] = norms.judge(found[:, :1]).values[:, 0]
    return outcomes


def associations_in_wordnet(norms: Associations, net: WordNet) -> Section:
    section = Section("norms", "How many associations lie in the wordnet's environment?")
    pairs = [(norms.nouns[cue], norms.nouns[n]) for cue, given in norms.responses.items() for n in given]
    counts = Counter(net.relations([cue for cue, _ in pairs], [response for _, response in pairs]))
    inside = len(pairs) - counts["none"]
    section.answer = (
        f"{inside / len(pairs):.1%} of the {len(pairs):,} pairs of cue and response. The paper has 8%."
    )
    shares = {name: counts[name] / inside if inside else np.nan for name in ENVIRONMENT}
    section.show(
        "§4.2. How those pairs are related.",
        (
            {"relation": name, "pairs": counts[name], "share": shares[name], "paper": published}
            for name, published in zip(ENVIRONMENT, (0.09, 0.19, 0.16, 0.56), strict=True)
        ),
    )
    section.record("norms", "environment", inside / len(pairs), n=len(pairs))
    for name, share in shares.items():
        section.record("norms", name, share, n=inside)
    return section


def overlap(nearest: Nearest, responses: Outcomes) -> Section:
    """`responses` is the result of `nearest_is_response`. It is empty without norms."""
    targets, cues = nearest.common, all_scored(responses.values())
    inside = {model: found & targets for model, found in nearest.inside.items()}
    associated = {model: (found == 1) & cues for model, found in responses.items()}
    section = Section("overlap", "Do the models get the same answers right?")
    kinds = {"environment": inside} | ({"associations": associated} if associated else {})
    said = [_overlap(section, kind, right, nearest.neighbors) for kind, right in kinds.items()]
    if associated:
        said.append(_are_similar(section, nearest, associated))
    section.answer = " ".join(filter(None, said))
    section.parts.insert(
        0,
        "§4.2. A right answer is shared when two models give the same nearest neighbour. These are the "
        "nouns and the cues that all models cover. In the paper, syntax "
        "found 340 associations and window 10 found 299, of which they shared 90.",
    )
    return section


def _overlap(section: Section, kind: str, right: Outcomes, neighbors: Outcomes) -> str:
    models = list(right)
    answers = np.array([np.where(right[model], neighbors[model], -1) for model in models])
    shared = np.array([((answers == row) & (row >= 0)).sum(axis=1) for row in answers])
    own, what = shared.diagonal(), "in the environment" if kind == "environment" else "among the associations"
    shares = np.where(
        np.eye(len(models), dtype=bool) | (own == 0)[:, None], np.nan, shared / own.clip(1)[:, None]
    )
    caption = f"The share of each row's right answers {what} that the column's model gives too."
    section.parts.append(plots.grid(f"overlap-{kind}", caption, models, models, shares, "shared"))
    for i, j in zip(*np.triu_indices(len(models), 1), strict=True):
        section.record(f"{models[i]} vs {models[j]}", f"shared_{kind}", shared[i, j], n=min(own[i], own[j]))
    # The best model, and the best one of another family.
    i, *rest = np.argsort(-own, kind="stable")
    j = next((n for n in rest if family(models[n]) != family(models[i])), i)
    if i == j or not own[j]:
        return f"Too few models have right answers {what} to tell."
    return (
        f"{what.capitalize()}, {models[i]} has {own[i]:,} right answers and {models[j]} has {own[j]:,}, "
        f"and {shared[i, j]:,} of those are the same."
    )


def _are_similar(section: Section, nearest: Nearest, associated: Outcomes) -> str:
    """The paper suspects that syntax picks those associations that are similar words too."""
    if not {"syntax", "window-10"} <= associated.keys():
        return ""
    both = associated["syntax"] & associated["window-10"]
    similar = (nearest.inside[model][both] for model in ("syntax", "window-10"))
    test = of_means("syntax", "window-10", *similar)
    caption = "For the cues that both get right, the share of answers that are in the environment too."
    section.add_tests(caption, [test], "similar_associations")
    return test.sentence("found similar words more often than", "Where both find an association")
