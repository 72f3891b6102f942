"""What variants and `--find-terms` cost, in processor time on one thread."""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

from harness import report

import wordkin as wk
from wordkin.building.tuned import TunedCounting


def main(corpus):
    choose, spent = TunedCounting._with_phrases, []

    def timed_choice(*arguments):
        start = time.process_time()
        model = choose(*arguments)
        spent.append(time.process_time() - start)
        return model

    wk.build(
        texts=["a body mass index (BMI)", "b c d " * 300], min_count=1, find_terms=True
    )  # loads the kernels
    for find_terms in False, True:
        start = time.process_time()
        with patch.object(TunedCounting, "_with_phrases", timed_choice):
            model = wk.build(corpus, threads=1, find_terms=find_terms).model
        report(
            "--find-terms" if find_terms else "default",
            seconds=time.process_time() - start,
            on_variants=spent[-1],
            phrases=len(model.phrases),
            terms=sum(" " in word for word in model.words),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    main(**vars(parser.parse_args()))
