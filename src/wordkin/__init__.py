"""Turn a body of text into a thesaurus that can say why.

    space = wk.build("corpus/")               # or texts=[...], or wk.load("my.wk")
    space.synonyms("big")                     # the likeliest synonyms, with confidences
    wk.entries(space, ["big"])                # synonyms, opposites, siblings and the rest
    space.most_similar("big", measure="lin")  # see wk.list_measures()
    space.explain("big", "large")
    wk.evaluate(space, "ratings.csv", measure=["default", "lin"])

Tables and lists of neighbours have `to_pandas()`.
`help(wk.build)` lists a function's options, and `dir(wk)` the functions.
"""

import lazy_loader

__version__ = "0.2.0"
# The public names are in `__init__.pyi`. Each is imported on first use, so that `--help` loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
