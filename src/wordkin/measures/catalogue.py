"""The 30 measures of Mohammad and Hirst (2005). Numbers in brackets are the paper's equations.

`a` and `b` are two words' weights for one context, and `p` and `q` their probabilities of it. Each docstring
is the catalogue's line on when to choose the measure.
"""

from functools import partial
from math import inf, nan
from typing import Any

from numpy import log2, maximum, minimum, sqrt, where

from wordkin.measures.formula import (
    BACKGROUND,
    MEASURES,
    named,
    register_measure,
    sum_own,
    sum_shared,
    sum_union,
)

__all__ = ["MEASURES", "register_measure"]

X = Any  # a symbol: see formula.Term

similarity = partial(register_measure, kind="similarity", range=(0, 1), limits=(0, 1))
distance = partial(register_measure, kind="distance", range=(0, inf), limits=(0, 1), compositional=True)
overlap = partial(similarity, positive=True)
divergence = partial(distance, takes="cp")
product = partial(similarity, takes="cp", compositional=True)
crm_on_cp = partial(similarity, takes="cp")
crm_on_pmi = partial(overlap, takes="pmi", weighting="ppmi")


def ratio(numerator: X, denominator: X) -> X:
    return named("numerator", numerator) / named("denominator", denominator)


# Over any weighting


@similarity("cosine", weighting="ppmi", range=(-1, 1), equation="Σ ab / (‖a‖ ‖b‖)", source="[3], [4], [30]")
def cosine(a: X, b: X) -> X:
    """The usual first choice, and the one to compare with other tools."""
    return sum_shared(a * b) / sqrt(sum_own(a**2) * sum_own(b**2))


@distance("l1", highest_on_cp=2, equation="Σ |a − b|", source="[5], [31], [55]")
def l1(a: X, b: X) -> X:
    """A true metric with no parameters; good for estimating unseen pairs."""
    return sum_union(abs(a - b))


@distance("l2", highest_on_cp=2**0.5, equation="√Σ (a − b)²", source="[6], [32]")
def l2(a: X, b: X) -> X:
    """For methods that need Euclidean geometry; the largest weights rule it."""
    return sqrt(named("squared distance", sum_union((a - b) ** 2)))


@overlap("jaccard", weighting="ppmi", equation="Σ min(a⁺,b⁺) / Σ max(a⁺,b⁺)", source="[7], [21], [33]")
def jaccard(a: X, b: X) -> X:
    """Overlap that favours words of like frequency; set overlap with binary weights."""
    common = sum_shared(minimum(a, b))
    return ratio(common, sum_own(a) + sum_own(b) - common)  # max(a,b) = a + b − min(a,b)


@overlap("dice", weighting="ppmi", equation="2 Σ min(a⁺,b⁺) / (Σ a⁺ + Σ b⁺)", source="[8], [22], [34]")
def dice(a: X, b: X) -> X:
    """Ranks exactly as jaccard does, on a more generous scale."""
    return ratio(2 * sum_shared(minimum(a, b)), sum_own(a) + sum_own(b))


@similarity(
    "hindle", weighting="pmi", range=(0, inf), equation="Σ min(|a|,|b|) where ab > 0", source="[25]–[27]"
)
def hindle(a: X, b: X) -> X:
    """Shared evidence alone, negative too; not normalised, so frequent words come first."""
    return sum_shared(where(a * b > 0, minimum(abs(a), abs(b)), 0))


@overlap("lin", weighting="lin-mi", equation="Σ∩ (a⁺ + b⁺) / (Σ a⁺ + Σ b⁺)", source="[28], [66]")
def lin(a: X, b: X) -> X:
    """The classic thesaurus measure, above all for syntactic contexts."""
    return ratio(sum_shared(a + b), sum_own(a) + sum_own(b))


@overlap("saif", weighting="lin-mi", equation="2 Σ∩ min(a⁺,b⁺) / (Σ a⁺ + Σ b⁺)", source="[29]")
def saif(a: X, b: X) -> X:
    """Like lin, but a shared context counts only as much as the weaker tie to it."""
    return dice(a, b)


# Divergences


def smoothed(p: X, q: X, smoothing: X) -> tuple[X, X]:
    """p' and q'."""
    return (1 - smoothing) * p + smoothing * BACKGROUND, (1 - smoothing) * q + smoothing * BACKGROUND


def log_ratio(p: X, q: X) -> X:
    """log(p/q), written so that the engine can take the logarithm of a word's own weight once."""
    return log2(p) - log2(q)


def weighted(p: X, logarithm: X) -> X:
    return where(p > 0, p * logarithm, 0)  # with no smoothing, 0 log 0 = 0


@divergence("kld", equation="Σ p' log(p'/q')", source="[36], [37]")
def kld(p: X, q: X, smoothing: X = 0.01) -> X:
    """The bits lost when the second word stands in for the first."""
    p, q = smoothed(p, q, smoothing)
    return sum_union(weighted(p, log_ratio(p, q)))


@divergence("kld-abs", equation="Σ p' |log(p'/q')|", source="[60]")
def kld_abs(p: X, q: X, smoothing: X = 0.01) -> X:
    """kld in which differences of opposite sign do not cancel."""
    p, q = smoothed(p, q, smoothing)
    return sum_union(weighted(p, abs(log_ratio(p, q))))


@divergence("kld-avg", equation="½ Σ (p' − q') log(p'/q')", source="[74]–[77]")
def kld_avg(p: X, q: X, smoothing: X = 0.01) -> X:
    """The mean of kld both ways, when neither word comes first."""
    p, q = smoothed(p, q, smoothing)
    return sum_union(abs(p - q) * abs(log_ratio(p, q))) / 2  # the two factors have the same sign


@divergence("kld-max", equation="max(kld(w1,w2), kld(w2,w1))", source="[72]")
def kld_max(p: X, q: X, smoothing: X = 0.01) -> X:
    """Small only where each word can stand in for the other."""
    return maximum(kld(p, q, smoothing), kld(q, p, smoothing))


@divergence("kld-common", range=(-inf, inf), equation="Σ∩ p log(p/q)", source="[70]")
def kld_common(p: X, q: X) -> X:
    """To study shared contexts alone; a poor ranker, since sharing little looks close."""
    return where(sum_shared(1) > 0, sum_shared(p * log_ratio(p, q)), nan)


@divergence("skew", equation="Σ p log(p / (αq + (1 − α)p))", source="[38]")
def skew(p: X, q: X, alpha: X = 0.99) -> X:
    """kld with no smoothing; finds more general words, and estimates unseen pairs well."""
    return sum_union(p * log_ratio(p, alpha * q + (1 - alpha) * p))


@divergence("jsd", range=(0, 2), equation="Σ p log(p/m) + q log(q/m)", source="[39], [40]")
def jsd(p: X, q: X) -> X:
    """The first choice among divergences: symmetric, bounded and with no parameter."""
    m = (p + q) / 2
    return sum_union(p * log_ratio(p, m) + q * log_ratio(q, m))


@divergence("jsd-abs", range=(0, 2), equation="Σ p |log(p/m)| + q |log(q/m)|", source="[61]")
def jsd_abs(p: X, q: X) -> X:
    """jsd that also punishes small differences on shared contexts."""
    m = (p + q) / 2
    return sum_union(p * abs(log_ratio(p, m)) + q * abs(log_ratio(q, m)))


# The primary compositional measures (§4.2): difference, division and product, each under three weights


@divergence("dif-avg", range=(0, 1), equation="Σ m |p − q|", source="[55], §4.2.2")
def dif_avg(p: X, q: X) -> X:
    """l1 in which likely contexts count more."""
    return sum_union((p + q) / 2 * abs(p - q))


@divergence("dif-max", range=(0, 1), equation="Σ max(p,q) |p − q| / Σ max(p,q)", source="[55], §4.2.2")
def dif_max(p: X, q: X) -> X:
    """l1 in which a context counts as much as it does for either word."""
    return ratio(sum_union(maximum(p, q) * abs(p - q)), sum_union(maximum(p, q)))


@divergence("div", equation="Σ |log(p'/q')|", source="[56], [62]")
def div(p: X, q: X, smoothing: X = 0.01) -> X:
    """To study unweighted ratios; it grows with the number of contexts, so rare words come first."""
    p, q = smoothed(p, q, smoothing)
    return sum_union(abs(log_ratio(p, q)))


@divergence("div-avg", equation="Σ ½(p' + q') |log(p'/q')|", source="[63]")
def div_avg(p: X, q: X, smoothing: X = 0.01) -> X:
    """A symmetric kld-abs."""
    p, q = smoothed(p, q, smoothing)
    return sum_union((p + q) / 2 * abs(log_ratio(p, q)))


@divergence("div-max", equation="Σ max(p',q') |log(p'/q')| / Σ max(p',q')", source="[65]")
def div_max(p: X, q: X, smoothing: X = 0.01) -> X:
    """The mean log ratio over the contexts that matter to either word."""
    p, q = smoothed(p, q, smoothing)
    return ratio(sum_union(maximum(p, q) * abs(log_ratio(p, q))), sum_union(maximum(p, q)))


@product("pdt", range=(0, inf), equation="Σ pq / m²", source="[58]")
def pdt(p: X, q: X) -> X:
    """A soft count of shared contexts; frequent words come first."""
    return sum_shared(p * q / ((p + q) / 2) ** 2)


@product("pdt-avg", equation="Σ pq / m", source="[64]")
def pdt_avg(p: X, q: X) -> X:
    """Ranks much as jsd does, with no logarithms."""
    return sum_shared(p * q / ((p + q) / 2))


@product("pdt-max", equation="Σ max(p,q) pq / m² / Σ max(p,q)", source="§4.2.2")
def pdt_max(p: X, q: X) -> X:
    """pdt in which a context counts as much as it does for either word."""
    return ratio(sum_shared(maximum(p, q) * (p * q / ((p + q) / 2) ** 2)), sum_union(maximum(p, q)))


# Weeds's co-occurrence retrieval models. Recall is precision with the words exchanged.


def crm(precision: X, a: X, b: X, beta: X, gamma: X) -> X:
    """Equation 41."""
    p, r = named("precision", precision(a, b)), named("recall", precision(b, a))
    return gamma * (2 * (p * r) / (p + r)) + (1 - gamma) * (beta * p + (1 - beta) * r)


@crm_on_cp("crm-type-add", equation="P = |C(w1) ∩ C(w2)| / |C(w1)|", source="[41], [85]")
def crm_type_add(p: X, q: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """Which contexts are shared, however often."""
    return crm(lambda p, q: sum_shared(1) / sum_own(p > 0), p, q, beta, gamma)


@crm_on_cp("crm-type-dw", equation="P = Σ∩ (min(p,q) / p) / |C(w1)|", source="[41], [87]")
def crm_type_dw(p: X, q: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """Every context counts alike, less where the other word has it more rarely."""
    return crm(lambda p, q: sum_shared(minimum(p, q) / p) / sum_own(p > 0), p, q, beta, gamma)


@crm_on_cp("crm-token-add", equation="P = Σ∩ p", source="[41], [89]")
def crm_token_add(p: X, q: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """The share of one word's uses in contexts that the other also has."""
    return crm(lambda p, q: sum_shared(p), p, q, beta, gamma)


@crm_on_cp("crm-token-dw", equation="P = Σ∩ min(p,q)", source="[41], [91]")
def crm_token_dw(p: X, q: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """l1 as a similarity: 1 − l1/2, whatever beta and gamma are."""
    return crm(lambda p, q: sum_shared(minimum(p, q)), p, q, beta, gamma)


@crm_on_pmi("crm-mi-add", equation="P = Σ∩ a⁺ / Σ a⁺", source="[41], [93]")
def crm_mi_add(a: X, b: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """For direction: with gamma 0 and beta 1 it asks whether the second word covers the first."""
    return crm(lambda a, b: sum_shared(a) / sum_own(a), a, b, beta, gamma)


@crm_on_pmi("crm-mi-dw", equation="P = Σ∩ min(a⁺,b⁺) / Σ a⁺", source="[41], [95]")
def crm_mi_dw(a: X, b: X, beta: X = 0.5, gamma: X = 0.5) -> X:
    """dice with a direction; with gamma 1 it is dice."""
    return crm(lambda a, b: sum_shared(minimum(a, b)) / sum_own(a), a, b, beta, gamma)
