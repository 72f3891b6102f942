"""Train gensim's skip-gram on exactly the tokens that wordkin reads, and print the seconds it took.

    python bench/skipgram.py CORPUS VECTORS

The time is for gensim alone, from text that is already tokenized, through its fastest input (`corpus_file`).
"""

import sys
import tempfile

import numpy as np
from gensim.models import Word2Vec
from harness import THREADS, timed

from wordkin.corpus.chunk import DOCUMENT
from wordkin.corpus.listing import list_sources
from wordkin.corpus.stream import Stream
from wordkin.settings import Settings


def write_tokens(corpus, file):
    settings = Settings()
    for chunk in Stream(list_sources(corpus, settings.reading).sources, settings):
        words = np.array(chunk.types.to_pylist(), object)[chunk.ids]
        for number, document in enumerate(np.split(words, np.flatnonzero(chunk.breaks >= DOCUMENT))):
            file.write(("\n" if number else " ") + " ".join(document))
    file.flush()


def main(corpus, vectors):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as tokens:
        write_tokens(corpus, tokens)
        settings = {"sg": 1, "vector_size": 300, "window": 5, "epochs": 5, "sample": 1e-4, "min_count": 5}
        model, seconds = timed(lambda: Word2Vec(corpus_file=tokens.name, workers=THREADS, seed=1, **settings))
    model.wv.save_word2vec_format(vectors, binary=True)
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
