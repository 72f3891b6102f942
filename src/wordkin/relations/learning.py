"""Learning from a reviewer's decisions what the ranker gets wrong for this user and this corpus.

A logistic regression corrects the ranker's log-odds. Each decision adds a few features that are high for pairs like
its own, so rejecting `monday` and `tuesday` sets back the other days. The weights of the ranker's reasons move too.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from wordkin.relations.material import Material
from wordkin.relations.ranker import BASE, LEARNED, REVIEW, SYNONYM, Judged
from wordkin.relations.shortlists import JUDGED_AT_ONCE, NEAREST, Shortlists, padded

MOST_LEARNED = 2000  # of the decisions, the last in the file

# How far each kind of weight is expected to move, in log-odds.
_LENIENCY = 1.5  # it also starts there, since a person accepts more than a wordnet confirms
_REASON, _WORD, _PAIR = 0.15, 0.4, 1.3
# What is added for the reverse of an accepted pair, from even odds at least; for two words that were accepted with
# the same third; and for two of which one was accepted with a third, and the other rejected.
_REVERSE, _CHAIN, _BROKEN = 2.0, 2.0, -1.0


class Decision(NamedTuple):
    head: int
    other: int
    accepted: bool
    relation: str


class Evidence:
    """What is known of decided words and pairs before any decision. It is kept, so a new one costs only its own."""

    def __init__(self, material: Material, judge: Callable[[Shortlists, np.ndarray], Judged]) -> None:
        self.material, self._judge = material, judge
        self._nearest: dict[int, Shortlists] = {}
        self._pairs: dict[tuple[int, int], np.ndarray] = {}

    def nearest(self, rows: np.ndarray, threads: int) -> Shortlists:
        if new := sorted(set(rows.tolist()) - self._nearest.keys()):
            found = self.material.nearest(np.array(new, np.int32), threads)
            self._nearest.update((row, found[line : line + 1]) for line, row in enumerate(new))
        own = [self._nearest[row] for row in rows.tolist()]
        return Shortlists(
            rows, np.vstack([one.others for one in own]), np.vstack([one.scores for one in own])
        )

    def of_pairs(self, pairs: list[tuple[int, int]], threads: int) -> np.ndarray:
        """For each pair and each of LEARNED, the log-odds and then each reason's part."""
        new: dict[int, list[int]] = {}
        for head, other in sorted(set(pairs) - self._pairs.keys()):
            new.setdefault(head, []).append(other)
        heads = np.array(sorted(new, key=lambda head: len(new[head])), np.int32)
        for start in range(0, len(heads), JUDGED_AT_ONCE):
            batch = heads[start : start + JUDGED_AT_ONCE]
            more = padded([new[head] for head in batch.tolist()])
            judged = self._judge(self.nearest(batch, threads), more)
            lines, others = np.nonzero(more >= 0)[0], more[more >= 0]
            found = _terms(judged)[:, :, lines, judged.pairs.lists.places(lines, others)].T
            self._pairs.update(
                zip(zip(batch[lines].tolist(), others.tolist(), strict=True), found, strict=True)
            )
        return np.array([self._pairs[pair] for pair in pairs])


def _terms(judged: Judged) -> np.ndarray:
    """The log-odds of each relation against all others, and then each reason's part in them."""
    p = judged.probabilities.clip(1e-6, 1 - 1e-6)
    return np.array([np.log(p / (1 - p)), *(part for reason, part in judged.parts.items() if reason != BASE)])


@dataclass(frozen=True, eq=False)
class Correction:
    """For one relation."""

    centre: np.ndarray  # of the reasons' parts, among the decided pairs
    reasons: np.ndarray
    pairs: np.ndarray  # a weight for each decision
    words: np.ndarray  # what each of the model's words adds to a pair


class Lesson:
    """What some decisions teach."""

    def __init__(self, decisions: list[Decision], evidence: Evidence, threads: int) -> None:
        self.words = evidence.material.model.words
        self.n_words = len(self.words)
        self._accepted, self._rejected = (self._graph(decisions, accepted) for accepted in (True, False))
        self._corrections: dict[int, Correction] = {}
        decisions = [one for one in decisions if one.accepted or one.relation in LEARNED][-MOST_LEARNED:]
        if not decisions:
            return
        pairs = np.array([one[:2] for one in decisions], np.int32)
        words, sides = np.unique(pairs, return_inverse=True)
        near = self._nearness(evidence.nearest(words, threads))
        self._firsts, self._seconds = (near[:, side] for side in sides.reshape(pairs.shape).T)
        by_word = sparse.csr_array((np.full(len(words), _WORD), (words, np.arange(len(words)))), near.shape)
        heads, others = pairs.T
        features = sparse.hstack([self._alike(heads, others), by_word[heads] + by_word[others]], format="csr")
        terms = evidence.of_pairs([one[:2] for one in decisions], threads)
        accepted = np.array([one.accepted for one in decisions])
        for learned, relation in enumerate(LEARNED):
            named = np.array([one.relation == relation for one in decisions])
            if named.any():
                # To accept a pair as one thing is to reject it as any other.
                known = np.flatnonzero(named | accepted)
                self._corrections[learned] = self._fit(
                    terms[known, learned], features[known], (named & accepted)[known], by_word
                )

    def _graph(self, decisions: list[Decision], accepted: bool) -> sparse.csr_array:
        """The pairs that were decided so as synonyms, in both directions."""
        pairs = [one[:2] for one in decisions if one.accepted == accepted and one.relation == "synonym"]
        ends = np.array(pairs, np.int32).reshape(-1, 2).T
        graph = sparse.csr_array((np.ones(len(pairs), bool), tuple(ends)), (self.n_words, self.n_words))
        return (graph + graph.T).tocsr()

    def _nearness(self, lists: Shortlists) -> sparse.csr_array:
        """Of each of the model's words to each decided word. 0.9 is a usual nearest neighbour's."""
        far, near = np.median(lists.scores[:, [-1, 0]], axis=0)
        values = 0.9 * ((lists.scores - far) / max(near - far, 1e-9)).clip(0, 1) ** 0.7
        rows, values = np.column_stack([lists.heads, lists.others]), np.insert(values, 0, 1, axis=1)
        lines, places = np.nonzero(values)
        return sparse.csr_array(
            (values[lines, places], (rows[lines, places], lines)), (self.n_words, len(rows))
        )

    def _alike(self, heads: np.ndarray, others: np.ndarray) -> sparse.csr_array:
        """How like each decided pair each of these is, either way round."""
        firsts, seconds = self._firsts, self._seconds
        return _PAIR * (firsts[heads] * seconds[others]).maximum(seconds[heads] * firsts[others])

    def _fit(
        self, terms: np.ndarray, features: sparse.csr_array, truth: np.ndarray, by_word: sparse.csr_array
    ) -> Correction:
        """How lenient the reviewer is gets a weight, but is not applied: a file of accepted pairs alone, or of
        rejected ones, says little about the pairs that it leaves out."""
        centre = terms[:, 1:].mean(axis=0)
        dense = np.column_stack([np.full(len(truth), _LENIENCY), _REASON * (terms[:, 1:] - centre)])
        x, offset = (
            sparse.hstack([sparse.csr_array(dense), features], format="csr"),
            terms[:, 0] + _LENIENCY,
        )
        across = x.T.tocsr()

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds = offset + x @ weights
            value = (np.logaddexp(0, log_odds) - truth * log_odds).sum() + weights @ weights / 2
            return value, across @ (expit(log_odds) - truth) + weights

        weights = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x
        _, reasons, pairs, words = np.split(weights, [1, dense.shape[1], -by_word.shape[1]])
        return Correction(centre, _REASON * reasons, pairs, by_word @ words)

    def candidates(self, heads: np.ndarray) -> np.ndarray:
        """The words that accepted pairs lead to, in either direction and in up to two steps."""
        step = self._accepted[heads]
        reached = (step + step @ self._accepted).tolil().rows
        return padded([rows[:NEAREST] for rows in reached])

    def corrected(self, judged: Judged) -> Judged:
        if not self._corrections or not judged.pairs.lists.listed.any():
            return judged
        lists, terms = judged.pairs.lists, _terms(judged)
        heads, others = (side[lists.listed.ravel()] for side in lists.pairs)
        part, alike = np.zeros(terms.shape[1:], np.float32), self._alike(heads, others)
        for learned, own in self._corrections.items():
            by_reason = (terms[1:, learned, lists.listed].T - own.centre) @ own.reasons
            part[learned, lists.listed] = by_reason + alike @ own.pairs + own.words[heads] + own.words[others]
        part[SYNONYM, lists.listed] += self._implied(heads, others, terms[0, SYNONYM, lists.listed])
        return replace(judged, parts={**judged.parts, REVIEW: part})

    def _implied(self, heads: np.ndarray, others: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """What follows from synonymy being symmetric, and more or less transitive."""
        accepted, rejected = self._accepted, self._rejected
        chain = (accepted[heads] * accepted[others]).sum(axis=1) > 0
        broken = (accepted[heads] * rejected[others] + rejected[heads] * accepted[others]).sum(axis=1) > 0
        reverse = accepted[heads, others] * (_REVERSE - log_odds.clip(max=0))
        return reverse + _CHAIN * chain + _BROKEN * broken

    def said(self, head: int, other: int, relation: int, helps: bool) -> str:
        """The plainest cause of a pair's correction."""
        implied = helps and relation == SYNONYM
        if implied and self._accepted[head, other]:
            return "the reverse was accepted in your review"
        if implied and len(shared := (self._accepted[[head]] * self._accepted[[other]]).indices):
            return f"both were accepted with “{self.words[shared[0]]}” in your review"
        return f"like pairs that were {'accepted' if helps else 'rejected'} in your review"
