"""What every benchmark needs: a timed process with its peak memory, and a report."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

THREADS = 2
WORDKIN = [sys.executable, "-m", "wordkin"]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


def run(command, stdin=None, stdout=subprocess.PIPE, **variables):
    """Run a whole process, with every thread pool held to THREADS. GNU time reads the peak memory."""
    pools = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    environment = os.environ | dict.fromkeys(pools, str(THREADS)) | variables
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "\n%M", *map(str, command)],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=environment,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return Run(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout or "")


def timed(work, repeats=1):
    """The result of `work()`, and its best time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def report(job, **figures):
    """Print one line of figures."""
    cells = (
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in figures.items()
    )
    print(job, *cells, sep="\t", flush=True)
