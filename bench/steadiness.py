"""How clean, small and steady the default model is.

    python bench/steadiness.py CORPUS.txt [--language CODE]

The corpus has a document on each line. Forms are told by simplemma and a possessive's `'s`, with no look at what the
model folded. Ordinary words are those of the 5,000 commonest that are seldom capitalised inside a sentence.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import simplemma
from harness import report

import wordkin as wk

FOOTER = (
    "Thank you for reading this page. Please share the story with a friend, and write to our office for help."
)
SENTENCE = "The doctor sold a green horse to the king of music."


def ordinary_words(text, space):
    written = Counter(re.findall(r"(?<=[^\W\d] )[^\W\d]+", text))
    return [word for word in space.words[:5000] if written[word] > 3 * written[word.capitalize()]], written


def share_with_forms(lists, language):
    def lemma(word):
        return simplemma.lemmatize(word.removesuffix("'s"), language).lower()

    return np.mean([lemma(head) in {lemma(word) for word, _ in found} for head, found in lists.items()])


def survival(before, after, passage):
    """The share of their ten nearest that the passage's words keep. The commonest hundred are left aside."""
    words = {before.resolve(word) for word in re.findall(r"\w+", passage)} - {None, *before.words[:100]}
    lists = [[dict(space.most_similar(word, 10)).keys() for space in (before, after)] for word in words]
    return np.mean([len(old & new) / 10 for old, new in lists])


def main(corpus, language):
    text = corpus.read_text("utf-8")
    documents = text.splitlines()
    with tempfile.TemporaryDirectory() as folder:
        space = wk.build(corpus, output=Path(folder, "m.wk"))
        size = sum(file.stat().st_size for file in Path(folder, "m.wk").iterdir())
        report("size", megabytes=size / 1e6, times_the_text=size / corpus.stat().st_size)
        words, written = ordinary_words(text, space)
        names = {
            word.lower() for word, n in written.items() if word.istitle() and n > 9 * written[word.lower()]
        }
        lower = wk.build(texts=[document.lower() for document in documents])
        for label, model in ("as written", space), ("in lower case", lower):
            lists = dict(model.thesaurus(10, words).items())
            found = [
                word in names or any(map(str.isdigit, word)) for own in lists.values() for word, _ in own
            ]
            report(
                label, lists_with_a_form=share_with_forms(lists, language), names_and_numbers=np.mean(found)
            )
        footer = wk.build(texts=[f"{document} {FOOTER}" for document in documents])
        report("a footer on every document", survive=survival(space, footer, FOOTER))
        repeated = wk.build(texts=[*documents, " ".join([SENTENCE] * 300)])
        report("a sentence 300 times", survive=survival(space, repeated, SENTENCE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--language", default="en")
    main(**vars(parser.parse_args()))
