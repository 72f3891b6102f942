"""Top-100 neighbours, single queries and lists of pairs, beside the fastest peers.

    python bench/neighbors.py CORPUS [default] [cosine] [measures] [distances] [queries]

Each contender runs in a process of its own, with compiled kernels. Our times include weighting the counts;
the peers are handed a weighted, normalised float32 matrix.
"""

import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from harness import THREADS, report, run, timed
from scipy import sparse
from threadpoolctl import threadpool_info

import wordkin as wk
from wordkin.measures.catalogue import MEASURES
from wordkin.model.weightings import weigh

K = 100
AVX2 = {"NUMBA_CPU_NAME": "skylake", "NUMBA_CPU_FEATURES": ""}


def weighted(space, weighting, n=None):
    return sparse.csr_matrix(weigh(space.model.primary, weighting).to_scipy()[:n])


def unit(matrix):
    from sklearn.preprocessing import normalize

    return normalize(matrix)


def ours(model, n, measure):
    measure = None if measure == "default" else measure
    wk.load(model).thesaurus(2, top=50, measure=measure)  # load the kernels
    space = wk.load(model)
    found, seconds = timed(lambda: space.thesaurus(K, top=n, measure=measure, threads=THREADS))
    return found.scores, seconds


def faiss_peer(model, n, calls):
    """Exact search over as many vectors of 300 dimensions: the leading ones of the model's reduced space.

    In `one` call FAISS runs its own threads. With `several`, each of our threads gives it a share of the words.
    """
    import faiss

    x = unit(wk.load(model).model.arrays["reduced"][:n, :300].astype(np.float32))
    index = faiss.IndexFlatIP(300)
    index.add(x)

    def search(some):
        faiss.omp_set_num_threads(THREADS // len(shares))
        return index.search(some, K + 1)[0]

    shares = np.array_split(x, 1 if calls == "one" else THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        scores, seconds = timed(lambda: np.concatenate(list(pool.map(search, shares))))
    assert np.allclose(scores[::997], -np.sort(-x[::997] @ x.T)[:, : K + 1], atol=1e-5)
    return scores, seconds


def cosine_peer(model, n, peer):
    x = unit(weighted(wk.load(model), "ppmi", n)).astype(np.float32)
    if peer == "blas":
        x = x.toarray()

        def work():
            product = x @ x.T
            return np.take_along_axis(product, np.argpartition(product, -K - 1)[:, -K - 1 :], 1)

        top, seconds = timed(work)
    else:
        import similaripy
        from sparse_dot_topn import sp_matmul_topn

        xt = x.T.tocsr()
        found, seconds = timed(
            (lambda: similaripy.dot_product(x, xt, k=K + 1, verbose=False, num_threads=THREADS))
            if peer == "similaripy"
            else (lambda: sp_matmul_topn(x, xt, K + 1, n_threads=THREADS))
        )
        found, top = found.tocsr(), np.zeros((n, K + 1))
        for row, scores in zip(top, np.split(found.data, found.indptr[1:-1]), strict=True):
            row[: len(scores)] = scores
    return -np.sort(-top)[:, 1:], seconds  # the best is the word itself


def distance_peer(model, n, measure):
    """The fastest of the peers on a sample of rows, scaled to all of them, and halved for our two threads."""
    import simsimd
    from scipy.spatial.distance import cdist
    from sklearn.metrics import pairwise_distances

    x = weighted(wk.load(model), "ppmi" if measure == "jaccard" else "cp", n)
    sample = np.linspace(0, n - 1, 22, dtype=int)[1:-1]
    some = np.linspace(0, n - 1, 500, dtype=int)
    dense1, dense2 = x[sample].toarray(), x[some].toarray()
    narrow1, narrow2 = dense1.astype(np.float32), dense2.astype(np.float32)
    metric = {"l1": "cityblock", "jaccard": "braycurtis", "jsd": "jensenshannon"}[measure]
    distances, seconds = timed(lambda: cdist(dense1, dense2, metric))
    costs = {"scipy": seconds / distances.size}
    if measure == "jsd":
        costs["simsimd"] = timed(lambda: simsimd.cdist(narrow1, narrow2, "jensenshannon"))[1] / distances.size
    else:  # weighted Jaccard follows from the Manhattan distance and the row sums
        costs["scikit-learn"] = timed(lambda: pairwise_distances(x[sample], x, "manhattan"))[1] / (
            len(sample) * n
        )
    as_ours = {
        "l1": distances,
        "jaccard": (1 - distances) / (1 + distances),
        "jsd": 2 * distances**2 / np.log(2),
    }
    space = wk.load(model)
    mine = space.using(measure=measure).matrix(*([space.words[i] for i in rows] for rows in (sample, some)))
    assert np.allclose(mine, as_ours[measure], atol=1e-7, equal_nan=True)
    peer = min(costs, key=costs.get)
    return peer, costs[peer] * n * n / THREADS


def contend(job, model, n, name, **variables):
    """Run one contender in a fresh process: its scores, its seconds and its peak memory."""
    scores = Path(model).with_suffix(".npy")
    process = run([sys.executable, __file__, "--one", job.__name__, model, n, name, scores], **variables)
    return np.load(scores), json.loads(process.output), process.peak_mb


def default(built):
    """The scores differ from FAISS's by design, so a sample of our lists is checked against scoring every pair."""
    space = wk.load(model := built())
    n = len(space.words)
    # FAISS brings an old OpenBLAS, which takes a new processor for one without vectors. NumPy's knows better.
    core = next(pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas")
    for name, variables, blas in ("default", {}, core), ("default, AVX2", AVX2, "Haswell"):
        (_, peer, their_peak), (_, split, _) = (
            contend(faiss_peer, model, n, calls, OPENBLAS_CORETYPE=blas) for calls in ("one", "several")
        )
        scores, seconds, peak = contend(ours, model, n, "default", **variables)
        for row in range(0, n, 997):
            others = [(space.words[row], word) for word in space.words if word != space.words[row]]
            best = -np.sort(-np.nan_to_num(space.score_pairs(others)))[:K]
            assert np.allclose(np.nan_to_num(scores[row]), best, rtol=1e-11, atol=0)
        report(
            f"{name} {n}",
            ours_s=seconds,
            faiss_s=peer,
            ratio=peer / seconds,
            faiss_split_s=split,
            split_ratio=split / seconds,
            ours_mb=peak,
            faiss_mb=their_peak,
        )


def cosine(built):
    wide, narrow = built(window=2), built(window=5, max_words=10_000, max_contexts=2_000)
    for model, n, peers in ((wide, 30_000, ["similaripy", "sparse_dot_topn"]), (narrow, 10_000, ["blas"])):
        scores, seconds, peak = contend(ours, model, n, "cosine")
        narrower, avx2, _ = contend(ours, model, n, "cosine", **AVX2)
        assert np.array_equal(scores, narrower, equal_nan=True)
        for peer in peers:
            theirs, their_seconds, their_peak = contend(cosine_peer, model, n, peer)
            assert np.allclose(np.nan_to_num(scores), theirs, atol=2e-5), f"{peer} disagrees"
            figures = {"ours_s": seconds, "peer_s": their_seconds, "ratio": their_seconds / seconds}
            report(
                f"cosine {n} {peer}",
                **figures,
                avx2_s=avx2,
                avx2_ratio=their_seconds / avx2,
                ours_mb=peak,
                peer_mb=their_peak,
            )


def measures(built):
    wide = built(window=2)
    for n in (10_000, 30_000):
        _, peer, _ = contend(cosine_peer, wide, n, "similaripy")
        for name in MEASURES:
            _, seconds, peak = contend(ours, wide, n, name)
            report(
                f"{name} {n}", ours_s=seconds, similaripy_cosine_s=peer, ratio=peer / seconds, ours_mb=peak
            )


def distances(built):
    wide = built(window=2)
    for n in (10_000, 30_000):
        for name in ("l1", "jaccard", "jsd"):
            (peer, estimate), seconds = distance_peer(wide, n, name), ours(wide, n, name)[1]
            report(
                f"{name} {n} {peer}", ours_s=seconds, peer_s_from_sample=estimate, ratio=estimate / seconds
            )


def queries(built):
    space, random = wk.load(built(window=2)), np.random.default_rng(0)
    words = [space.words[i] for i in np.geomspace(1, len(space.words) - 1, 40, dtype=int)]
    for name in ("cosine", "lin", "l1", "jsd"):
        space.most_similar(words[0], measure=name)
        times = [
            timed(lambda w=w, m=name: space.most_similar(w, measure=m, threads=THREADS))[1] for w in words
        ]
        report(f"most_similar {name}", median_ms=1e3 * np.median(times), worst_ms=1e3 * max(times))
    x = unit(weighted(space, "ppmi"))
    for n in (10_000, 30_000, len(space.words)):
        i, j = random.integers(n, size=(2, 100_000))
        pairs, query = np.array(space.words)[np.c_[i, j]], space.using(measure="cosine", threads=THREADS)
        mine, seconds = timed(partial(query.score_pairs, pairs), 5)
        listed = timed(partial(query.score_pairs, pairs.tolist()), 5)[1]
        theirs, peer = timed(lambda i=i, j=j: x[i].multiply(x[j]).sum(axis=1), 5)
        assert np.allclose(np.nan_to_num(mine), np.ravel(theirs))
        report(
            f"100,000 pairs of {n} words", array_s=seconds, list_s=listed, scipy_s=peer, ratio=peer / seconds
        )


def main(corpus, *jobs):
    with tempfile.TemporaryDirectory() as folder:

        @cache
        def built(**options):
            wk.build(corpus, **options).save(model := Path(folder, f"{len(options)}.wk"))
            return model

        for job in jobs or ("default", "cosine", "queries", "distances", "measures"):
            globals()[job](built)


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        job, model, n, name, output = sys.argv[2:]
        scores, seconds = globals()[job](model, int(n), name)
        np.save(output, scores)
        print(seconds)
    else:
        main(*sys.argv[1:])
