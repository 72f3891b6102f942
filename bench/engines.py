"""What search rules gain in Solr and OpenSearch themselves, beside what `evaluate --protocol search` says.

python bench/engines.py ENVIRONMENTS COLLECTION...

ENVIRONMENTS holds the conda environments `solr` and `opensearch`, as .test_cache does after .ci/run. A COLLECTION is a
folder in BEIR's layout. The rules are those of `wordkin rules` for its queries, with nothing reviewed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import WORDKIN, report, run

import wordkin as wk
from wordkin import statistics
from wordkin.evaluation.collection import read_collection
from wordkin.evaluation.search import DEPTH, METRICS, Engine
from wordkin.review.rules import Rulebook
from wordkin.search.analysis import Analyzer

sys.path.append(str(Path(__file__).parents[1] / "tests" / "engines"))
from servers import OpenSearch, Solr


def measured(server, name, judge):
    """A row of the metrics for each query, from the server's own ranking."""
    places = {key: place for place, key in enumerate(judge.collection.documents)}
    rows = []
    for query in judge.collection.judgments:
        found = server.search(name, judge.collection.queries[query], DEPTH)
        scores = np.zeros(len(places))
        scores[[places[key] for key in found]] = np.arange(len(found), 0, -1)
        rows.append(judge.measured(query, [scores]))
    return np.vstack(rows)


def report_gain(job, before, after):
    for column, metric in enumerate(METRICS):
        both = {"with": after[:, [column]], "without": before[:, [column]]}
        [test] = statistics.paired_bootstrap(statistics.mean, both)
        figures = {"without": before[:, column].mean(), "gain": test["difference"]}
        report(f"{job}\t{metric}", **figures, low=test["low"], high=test["high"])


def exported(model, folder, to, **options):
    wk.export(model, folder / "synonyms.txt", to, force=True, language="en", **options)
    return (folder / "synonyms.txt").read_text("utf-8")


def main(environments, *collections):
    with tempfile.TemporaryDirectory() as scratch:
        folder, judges = Path(scratch), {}
        for path in map(Path, collections):
            model, rules = folder / f"{path.name}.wk", folder / f"{path.name}.tsv"
            run([*WORDKIN, "build", *path.glob("corpus.*"), "-o", model])
            run([*WORDKIN, "rules", model, "--queries", path / "queries.jsonl", "-o", rules])
            collection = read_collection([path], queries=None, corpus=[], encoding="utf-8")
            judge = judges[path.name] = Engine(collection, Analyzer("en"))
            space = wk.load(model)
            book = Rulebook(wk.Review(rules, space).rules(), space.model, "en", judge.analyzer.stems)
            report_gain(f"{path.name}\tprotocol", judge.values(Rulebook([])), judge.values(book))
        for kind in (Solr, OpenSearch):
            with kind.running(Path(environments, kind.format).resolve()) as server:
                for name, judge in judges.items():
                    server.index(name, judge.collection.documents)
                    before = measured(server, name, judge)
                    exports = {"rules": {"review": folder / f"{name}.tsv"}}
                    if kind is Solr:
                        exports["neighbours"] = {"unreviewed": True}
                    for what, options in exports.items():
                        server.load(name, exported(folder / f"{name}.wk", folder, kind.format, **options))
                        report_gain(f"{name}\t{kind.format}, {what}", before, measured(server, name, judge))


if __name__ == "__main__":
    main(*sys.argv[1:])
