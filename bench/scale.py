"""Building at scale: a memory limit, 500M words, and a cluster.

    python bench/scale.py memory|large|cluster|same CORPUS.txt... --folder FOLDER

The corpora have a document on each line. FOLDER keeps the text made from them, and needs 25 GB for `large`.

More text than the corpora have is made by repeating them in ever new spellings. Plain copies would add no
word and no pair. So in each copy after the first, the 300 commonest words stay, which keeps the text's
skeleton. Every other word trades places with a random word of about its frequency, which makes new pairs.
And just enough of the rarest words get a new spelling for the vocabulary to go on growing by Heaps' law,
with the exponent measured on the corpora themselves. The script prints how words and pairs grow.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from build import build, glove, token_runs, write_tokens
from harness import report

from wordkin.model.store import load_model

FIXED_WORDS = 300


def read_tokens(corpora):
    """Distinct words, most frequent first, each token's number, and whether it ends a document."""
    numbers, ids, ends = {}, [], []
    for words, local, ends_document in token_runs(corpora):
        ids.append(np.array([numbers.setdefault(w, len(numbers)) for w in words], np.int32)[local])
        ends.append(ends_document)
    ids = np.concatenate(ids)
    order = np.argsort(-np.bincount(ids), kind="stable")
    return np.array(list(numbers), object)[order], order.argsort().astype(np.int32)[ids], np.concatenate(ends)


def respelled(words, copy, exponent):
    """What each word is written as in this copy of the corpora."""
    if copy == 0:
        return words
    chance = np.random.default_rng(copy)
    ranks = np.arange(FIXED_WORDS, len(words))
    shuffled = ranks[np.argsort(np.log(ranks) + chance.normal(0, 0.15, len(ranks)))]
    spelled = np.concatenate([words[:FIXED_WORDS], words[shuffled]])
    new = int(len(words) * ((copy + 1) ** exponent - copy**exponent))
    rare = chance.choice(np.arange(len(words) // 10, len(words)), new, replace=False)
    spelled[rare] += f"q{copy}"
    return spelled


def make_text(corpora, folder, millions):
    path = folder / f"{millions}M.txt"
    if path.exists():
        return path
    words, ids, ends = read_tokens(corpora)
    exponent = np.log(len(words) / np.count_nonzero(np.bincount(ids[: len(ids) // 4]))) / np.log(4)
    wanted = int(millions * 10**6)
    with path.with_suffix(".part").open("w") as file:
        for copy, start in enumerate(range(0, wanted, len(ids))):
            spelled, size = respelled(words, copy, exponent), min(len(ids), wanted - start)
            for at in range(0, size, 10**7):
                tokens = slice(at, min(at + 10**7, size))
                write_tokens(file, spelled, ids[tokens], ends[tokens])
    report(f"made {path.name}", heaps_exponent=exponent)
    return path.with_suffix(".part").rename(path)


def files(model):
    """A model's file names hold their checksums."""
    return sorted(path.name for path in model.iterdir())


def memory(text, folder, arguments):
    options = ("--window", 10)
    free = build(text(arguments.small), folder / "free.wk", *options)
    bound = build(text(arguments.small), folder / "bound.wk", *options, "--memory", "1G")
    assert files(folder / "free.wk") == files(folder / "bound.wk"), "the models differ"
    report("window 10, no limit", seconds=free.seconds, peak_mb=free.peak_mb)
    report(
        "window 10, 1G",
        seconds=bound.seconds,
        peak_mb=bound.peak_mb,
        times_unlimited=bound.seconds / free.seconds,
    )


def large(text, folder, arguments):
    paces = []
    for millions in arguments.small, arguments.large:
        ours = build(
            text(millions), folder / "m.wk", "--window", 5, "--memory", "2G", "--tokenizer", "whitespace"
        )
        model = load_model(folder / "m.wk")
        paces.append(ours.seconds / millions)
        sizes = {"words": len(model.words), "pairs": len(model.primary.counts.data)}
        report(f"{millions}M words, 2G", seconds=ours.seconds, peak_mb=ours.peak_mb, **sizes)
        del model
        shutil.rmtree(folder / "m.wk")
    report("time for each word", growth=paces[1] / paces[0])
    if shutil.which("vocab_count") and shutil.which("cooccur"):
        peer = glove(text(arguments.large), folder, gigabytes=2)
        report(
            "GloVe, 2G", seconds=peer.seconds, peak_mb=peer.peak_mb, times_wordkin=peer.seconds / ours.seconds
        )


@contextmanager
def dask_cluster(folder, workers):
    """A scheduler and one-thread workers on loopback."""
    from distributed import Client

    dask, card = [sys.executable, "-m", "dask"], folder / f"scheduler-{workers}.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        card,
    ]
    commands = [
        ["scheduler", "--port", "0"],
        *[["worker", "--nthreads", "1", "--memory-limit", "4G"]] * workers,
    ]
    processes = [
        subprocess.Popen([*dask, *command, *common], stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(scheduler_file=str(card)) as client:
            client.wait_for_workers(workers)
        yield json.loads(card.read_text())["address"]
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def cluster(text, folder, arguments):
    corpus, options = text(arguments.small), ("--window", 5)
    with dask_cluster(folder, 2) as address:
        # The best of three, since a worker's first task loads the libraries.
        runs = [
            (
                build(corpus, folder / "one.wk", *options),
                build(corpus, folder / "two.wk", *options, "--scheduler", address),
            )
            for _ in range(3)
        ]
    assert files(folder / "one.wk") == files(folder / "two.wk"), "the models differ"
    one, two = (min(run.seconds for run in side) for side in zip(*runs, strict=True))
    report("one process, two threads", seconds=one)
    report("two workers", seconds=two, first_run_seconds=runs[0][1].seconds, times_one_process=two / one)


def same(text, folder, arguments):
    """Different threads, memory and workers. The window is counted in parts under its limit."""
    jobs = {"default": (arguments.small // 10, "1G"), "window": (arguments.small // 2, "400M")}
    with dask_cluster(folder, 3) as address:
        for job, (millions, limit) in jobs.items():
            contexts, found = ("--window", 10, "--taper", "harmonic") if job == "window" else (), []
            for options in ("--threads", 1), ("--threads", 5), ("--memory", limit), ("--scheduler", address):
                done = build(text(millions), folder / "m.wk", *contexts, *options)
                found.append(files(folder / "m.wk"))
                assert found[-1] == found[0], f"the model differs with {options}"
                report(f"{job}, {options[0]} {options[1]}", peak_mb=done.peak_mb, same=True)


def main():
    targets = {target.__name__: target for target in (memory, large, cluster, same)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=targets)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--small", type=int, default=50, help="millions of words")
    parser.add_argument("--large", type=int, default=500, help="millions of words")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        targets[arguments.target](
            lambda millions: make_text(arguments.corpora, arguments.folder, millions),
            Path(scratch),
            arguments,
        )


if __name__ == "__main__":
    main()
