"""Each reader against its library's own bare extraction, on one core and on all.

    python bench/formats.py FILE...

A file is timed if `BARE` has a row for its format. To add one, write a function that takes the path and gets the text
out with the library alone.
"""

import sys

from harness import THREADS, report, timed

from wordkin.corpus.listing import list_sources
from wordkin.corpus.reader import Reader
from wordkin.settings import ReadingSettings


def plain_text(path):
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        return file.read()


# By the name of the format.
BARE = {
    "text": plain_text,
}


def ours(path, processes):
    settings = ReadingSettings()
    return sum(1 for _ in Reader(settings, processes=processes).files(list_sources(path, settings).sources))


def compare(path):
    sources = list_sources(path).sources
    name = sources[0].format.name
    _, bare = timed(lambda: [BARE[name](source.location) for source in sources], 3)
    _, one = timed(lambda: ours(path, 1), 3)
    _, every = timed(lambda: ours(path, THREADS), 3)
    megabytes = sum(source.size for source in sources) / 1e6
    report(name, megabytes=megabytes, bare=bare, one_core=one, all_cores=every, ratio=one / bare)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(argument)
