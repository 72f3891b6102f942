"""Train gensim's skip-gram on exactly the tokens that wordkin reads, and print the seconds it took.

    python bench/skipgram.py CORPUS VECTORS

The time is for gensim alone, from text that is already tokenized, through its fastest input (`corpus_file`).
"""

import sys
import tempfile

import numpy as np
from gensim.models import Word2Vec
from harness import THREADS, timed

from wordkin.corpus.language import Language
from wordkin.corpus.reader import documents
from wordkin.corpus.tokenizer import normalized, tokenize
from wordkin.settings import ReadingSettings


def write_tokens(corpus, file):
    for document in documents(corpus):
        if len(chunk := tokenize(document.encode(), ReadingSettings())[0]):
            chunk = normalized(chunk, keep_case=False, respell=True, language=Language())
            print(*np.array(chunk.types.to_pylist(), object)[chunk.ids], file=file)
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
