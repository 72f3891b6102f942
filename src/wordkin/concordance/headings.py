"""The headings of a sketch: each relation in plain words, in the order in which an entry would give them."""

from typing import NamedTuple

from wordkin.counting.syntax_relations import INVERSE

_NOUN, _VERB, _ADJECTIVE = ("NOUN", "PROPN"), ("VERB",), ("ADJ",)


class Heading(NamedTuple):
    text: str  # with {word}, and perhaps {preposition}
    tags: tuple[str, ...] = ()  # the parts of speech of a word that has it, the usual one first


# A name with `_` stands for that relation with any preposition. Those not listed say little of a word's meaning.
HEADINGS = {
    "obj-inv": Heading("objects of {word}", _VERB),
    "subj-inv": Heading("subjects of {word}", _VERB),
    "iobj-inv": Heading("indirect objects of {word}", _VERB),
    "amod": Heading("adjectives that describe {word}", _NOUN),
    "amod-inv": Heading("nouns that {word} describes", _ADJECTIVE),
    "compound": Heading("nouns that modify {word}", _NOUN),
    "compound-inv": Heading("nouns that {word} modifies", _NOUN),
    "obj": Heading("verbs with {word} as object", _NOUN),
    "subj": Heading("verbs with {word} as subject", _NOUN),
    "iobj": Heading("verbs with {word} as indirect object", _NOUN),
    "advmod": Heading("adverbs that modify {word}", (*_VERB, *_ADJECTIVE, "ADV")),
    "advmod-inv": Heading("words that {word} modifies", ("ADV",)),
    "pred": Heading("{word} is …", _NOUN),
    "pred-inv": Heading("… is {word}", (*_ADJECTIVE, *_NOUN)),
    "xcomp-inv": Heading("complements of {word}", (*_VERB, *_ADJECTIVE)),
    "xcomp": Heading("verbs with {word} as complement", (*_VERB, *_ADJECTIVE, *_NOUN)),
    "conj": Heading("{word} and/or …"),
    "poss": Heading("possessors of {word}", _NOUN),
    "poss-inv": Heading("what belongs to {word}", _NOUN),
    "appos": Heading("nouns in apposition to {word}", _NOUN),
    "arg_-inv": Heading("objects of {word} {preposition}", _VERB),
    "arg_": Heading("verbs with {preposition} {word} as object", _NOUN),
    "obl_-inv": Heading("{word} {preposition} …", (*_VERB, *_ADJECTIVE)),
    "obl_": Heading("verbs + {preposition} {word}", _NOUN),
    "nmod_": Heading("{word} {preposition} …", _NOUN),
    "nmod_-inv": Heading("nouns + {preposition} {word}", _NOUN),
    "pred_": Heading("{word} is {preposition} …", _NOUN),
    "pred_-inv": Heading("… is {preposition} {word}", _NOUN),
}
# Of a window. A tagged corpus divides the first kind by part of speech.
SIDES = {"left": "to the left of {word}", "right": "to the right of {word}", "": "near {word}"}
KINDS = ("words", "adjectives", "nouns", "verbs", "adverbs", "names", "common words")
KIND_OF_TAG = {"ADJ": "adjectives", "NOUN": "nouns", "VERB": "verbs", "ADV": "adverbs", "PROPN": "names"}
COMMON = KINDS[-1]


def divided(relation: str) -> tuple[str, str]:
    """`obl_-inv` and `out of`, for `obl_out_of-inv`."""
    name, mark, preposition = relation.removesuffix(INVERSE).partition("_")
    return name + mark + (INVERSE if relation.endswith(INVERSE) else ""), preposition.replace("_", " ")


def heading(relation: str, kind: str, word: str) -> str:
    name, preposition = divided(relation)
    if relation in SIDES:
        return f"{kind} {SIDES[relation].format(word=word)}"
    if name in HEADINGS:
        return HEADINGS[name].text.format(word=word, preposition=preposition)
    return f"words in the relation {relation} to {word}"


def position(relation: str, kind: str) -> tuple[int, int]:
    """Where a heading goes. Those with a preposition are level, so that the commonest can come first."""
    name, preposition = divided(relation)
    if relation in SIDES:
        return int(kind == COMMON), list(SIDES).index(relation) * len(KINDS) + KINDS.index(kind)
    if name not in HEADINGS:
        return 2, 0
    return (1, 0) if preposition else (0, list(HEADINGS).index(name))
