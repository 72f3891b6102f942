"""How strongly a word and a context are associated: PMI and G², as functions of counts and totals.

`f` is how often the two occur together, `fw` the word's total, `fc` the context's total and `n` the grand
total. They are arrays or numbers that broadcast together. Logarithms are to base 2, except in G².
"""

import numpy as np

Counts = np.ndarray | float


def expected_count(fw: Counts, fc: Counts, n: Counts) -> np.ndarray:
    """E = f(w) f(c) / N, the count that chance would give."""
    return np.asarray(fw * fc / n)


def pmi(
    f: Counts, fw: Counts, fc: Counts, n: Counts, *, shift: float = 1.0, fractional: bool = False
) -> np.ndarray:
    """log(f(w,c) N / (f(w) f(c) · shift)), for counts above 0.

    Whole counts at chance give exactly 0, since equal products round alike. Totals of `fractional` counts
    do not, so there a ratio within rounding of 1 is taken as 1: measures such as `lin` go by the sign.
    """
    ratio = np.asarray((f * n) / (fw * fc * shift))
    if fractional:
        ratio[abs(ratio - 1) < 1e-12] = 1
    return np.log2(ratio)


def smoothed_ppmi(f: Counts, fw: Counts, fc: Counts, n: Counts, *, added: float = 0.0) -> np.ndarray:
    """max(log((f(w,c) + added) / (E + added)), 0). Unlike `pmi`, it takes counts of 0."""
    with np.errstate(invalid="ignore"):
        return np.log2(np.fmax((f + added) / (expected_count(fw, fc, n) + added), 1))  # fmax drops 0/0


def npmi(f: Counts, fw: Counts, fc: Counts, n: Counts) -> np.ndarray:
    """log(p(w,c) / (p(w) p(c))) / −log p(w,c): 0 at chance, and 1 for two that only occur together."""
    joint = f / n
    return np.log(joint / ((fw / n) * (fc / n))) / -np.log(joint)


def log_dice(f: Counts, fw: Counts, fc: Counts) -> np.ndarray:
    """14 + log(2 f(w,c) / (f(w) + f(c))), which does not depend on the size of the corpus."""
    return np.asarray(14 + np.log2(2 * f / (fw + fc)))


def discounted(weight: np.ndarray, count: Counts) -> np.ndarray:
    """weight · count / (count + 1), which lowers a PMI that rests on a small count."""
    return weight * count / (count + 1)


def g_squared(f: np.ndarray, fw: Counts, fc: Counts, n: Counts) -> np.ndarray:
    """G² = 2 Σ O ln(O/E) over the four cells of the 2×2 table."""
    both, word_only, context_only = f, fw - f, fc - f
    neither = n - fw - context_only
    excess = (both * neither - word_only * context_only) / n  # O − E, in a form that does not cancel

    def term(observed: Counts, surplus: np.ndarray) -> np.ndarray:
        """O ln(O/E), through log1p because O/E is all but 1 in the three large cells."""
        seen = observed > 1e-12 * abs(surplus)
        return -observed * np.log1p(np.divide(-surplus, observed, out=np.zeros_like(excess), where=seen))

    g = term(both, excess) + term(word_only, -excess) + term(context_only, -excess) + term(neither, excess)
    return 2 * np.maximum(g, 0)


def g_squared_of_rates(f1: np.ndarray, f2: np.ndarray, n1: Counts, n2: Counts) -> np.ndarray:
    """G² over two cells alone, for an item that occurs `f1` times in `n1` and `f2` times in `n2`.

    It leaves out the cells of all other items, which add little while the item is a small share of each.
    """

    def term(observed: np.ndarray, size: Counts) -> np.ndarray:
        expected = expected_count(f1 + f2, size, n1 + n2)
        return observed * np.log(
            np.divide(observed, expected, out=np.ones_like(expected), where=observed > 0)
        )

    return 2 * np.maximum(term(f1, n1) + term(f2, n2), 0)
