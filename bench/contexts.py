"""Syntactic contexts, the SVD and Peirsman's eleven models.

    python bench/contexts.py PARSED_FOLDER TEXT_FILE [syntax] [svd] [peirsman]

PARSED_FOLDER holds uncompressed CoNLL-U, and TEXT_FILE plain text.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import THREADS, WORDKIN, report, run, timed
from threadpoolctl import threadpool_limits

import wordkin as wk

# The `conllu` package needs minutes for the whole corpus. It is timed on the start of each file, and scaled.
PEER_BYTES = 15_000_000
DIMENSIONS = 300


def syntax(parsed, text):
    import conllu

    files = sorted(parsed.glob("*.conllu"))
    with tempfile.TemporaryDirectory() as scratch:
        samples, model = [Path(scratch, file.name) for file in files], Path(scratch, "model.wk")
        for file, sample in zip(files, samples, strict=True):
            with file.open("rb") as source:
                sample.write_bytes(source.read(PEER_BYTES).rpartition(b"\n\n")[0] + b"\n\n")

        def peer():
            words = 0
            for sample in samples:
                with sample.open(encoding="utf-8") as lines:
                    words += sum(map(len, conllu.parse_incr(lines)))
            return words

        words, seconds = timed(peer)
        share = sum(sample.stat().st_size for sample in samples) / sum(file.stat().st_size for file in files)
        options = ["--context", "syntax", "--threads", THREADS, "--force", "-o", model]
        run([*WORDKIN, "build", *samples, *options])  # also compiles the kernels
        assert wk.load(model).model.summary["tokens"] == words
        ours = run([*WORDKIN, "build", *files, *options])
    report(
        "syntax",
        seconds=ours.seconds,
        conllu_seconds=seconds / share,
        conllu_share_timed=share,
        ratio=seconds / share / ours.seconds,
        peak_mb=round(ours.peak_mb),
    )


def svd(parsed, text):
    """Accuracy is the share of the matrix's squared norm that the left vectors capture. Both get float32."""
    from sklearn.utils.extmath import randomized_svd

    from wordkin.model.reduction import truncated_svd
    from wordkin.model.weightings import weigh
    from wordkin.sparse import Rows

    view = wk.build(text, window=5, threads=THREADS).model.primary
    matrix = weigh(view, "ppmi").to_scipy().astype(np.float32)
    truncated_svd(Rows.from_scipy(matrix[:50, :50]), 5)

    def captured(vectors):
        projected = matrix.T @ np.linalg.qr(vectors)[0]
        return float(np.square(projected).sum(dtype=float) / np.square(matrix.data).sum(dtype=float))

    with threadpool_limits(THREADS):
        ours, seconds = timed(lambda: truncated_svd(Rows.from_scipy(matrix), DIMENSIONS, threads=THREADS))
        (theirs, _, _), peer_seconds = timed(lambda: randomized_svd(matrix, DIMENSIONS, random_state=0))
    accuracy, peer_accuracy = captured(ours.vectors), captured(theirs)
    assert accuracy >= peer_accuracy, (accuracy, peer_accuracy)
    report(
        "svd",
        words=matrix.shape[0],
        cells=matrix.nnz,
        seconds=seconds,
        sklearn_seconds=peer_seconds,
        ratio=peer_seconds / seconds,
        captured=accuracy,
        sklearn_captured=peer_accuracy,
    )


def peirsman(parsed, text):
    ours = run([sys.executable, __file__, parsed, text, "eleven_models"])
    report(
        "peirsman", models=len(ours.output.splitlines()), seconds=ours.seconds, peak_mb=round(ours.peak_mb)
    )


def eleven_models(parsed, text):
    from wordkin.studies.peirsman.models import ELEVEN

    shared = {"pos": "NOUN", "stop_words": "en", "max_words": 10_000, "max_contexts": 2000}
    shared["context_pos"] = "NOUN,PROPN,VERB,ADJ,ADV"  # the paper leaves out words without content
    for name, space in wk.build_many(parsed, ELEVEN, lemmas=True, threads=THREADS, **shared):
        thesaurus = space.thesaurus(k=100, measure="cosine", weighting="pmi", threads=THREADS)
        print(name, space.counts.shape, [word for word, _ in thesaurus["doctor"][:5]])


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (syntax, svd, peirsman, eleven_models)}
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for name in sys.argv[3:] or ["syntax", "svd", "peirsman"]:
        jobs[name](Path(sys.argv[1]), Path(sys.argv[2]))
