"""Parts of speech: the universal tags, and the other ways in which people, wordnets and corpora spell them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from wordkin.errors import check_choice

# A token without a part of speech has tag 0.
TAGS = (
    *("X", "NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP", "AUX", "CCONJ"),
    *("DET", "INTJ", "NUM", "PART", "PRON", "PUNCT", "SCONJ", "SYM"),
)
_SPELLINGS = {tag: tag for tag in TAGS} | {
    **dict.fromkeys(("N", "NOUNS"), "NOUN"),
    **dict.fromkeys(("V", "VERBS"), "VERB"),
    **dict.fromkeys(("A", "S", "J", "ADJECTIVE", "ADJECTIVES"), "ADJ"),
    **dict.fromkeys(("R", "ADVERB", "ADVERBS"), "ADV"),
}


def find_tag(spelling: str) -> str | None:
    """The universal tag for `n`, `noun` or `NOUN`."""
    return _SPELLINGS.get(spelling.strip().upper())


def read_tags(typed: object) -> tuple[str, ...]:
    """The tags that a user means by a list, or by a string with commas."""
    text = typed if isinstance(typed, str) or not isinstance(typed, Iterable) else ",".join(map(str, typed))
    tags = dict.fromkeys(find_tag(spelling) or spelling for spelling in re.findall(r"[^\s,]+", str(text)))
    for tag in tags:
        check_choice("part of speech", tag, [tag for tag in TAGS if tag != "PUNCT"])
    return tuple(tags)


def split_tag(word: str) -> tuple[str, str | None]:
    """`plant/NOUN` as `plant` and `NOUN`. A word without a tag, such as `and/or`, stays whole."""
    stem, _, tag = word.rpartition("/")
    return (stem, tag.upper()) if stem and tag.upper() in TAGS else (word, None)


# The tags of corpora

_MARKS = r"""[.,:;!?()\[\]{}"'`*-]+"""
# For each tagset, the tags in capitals that mean each universal one. The first match counts.
TAGSETS = {
    "universal": {tag: tag for tag in TAGS} | {
        "CCONJ": "CCONJ?|CONJ", "SCONJ": "SCONJ?", "PART": "PART|PRT", "PUNCT": r"PUNCT|SPACE|\.",
    },
    "Penn": {  # also as TreeTagger and Sketch Engine write it
        "NOUN": "NNS?Z?", "PROPN": "NN?PS?Z?", "VERB": "V[BHV][DGNPZ]?|BES|HVS", "AUX": "MD", "ADJ": "JJ[RS]?|AFX",
        "ADV": "RB[RS]?|WRB", "SCONJ": "IN/THAT", "ADP": "IN|RP", "CCONJ": "CC", "DET": "[PW]?DT", "NUM": "CDZ?",
        "PRON": "(PRP|PP|WP)[$Z]?|EX", "PART": "TO|POS", "INTJ": "UH", "SYM": "SYM|[$#]", "X": "FW|LS|ADD|GW|XX",
        "PUNCT": f"{_MARKS}|SENT|HYPH|NFP|-[LR][RSC]B-|_SP",
    },
    "CLAWS5": {
        "NOUN": "NN[012]|SUBST", "PROPN": "NP0", "AUX": "VM0", "VERB": "V[BDHV][BDGINZ]", "ADJ": "AJ[0CS]|ORD",
        "ADV": "AV[0PQ]", "ADP": "PR[FP]|PREP", "CCONJ": "CJC", "SCONJ": "CJ[ST]", "DET": "AT0|DT[0Q]",
        "PRON": "PN[IPQX]|DPS|EX0", "NUM": "CRD", "PART": "TO0|POS|XX0", "INTJ": "ITJ|INTERJ", "X": "UNC|ZZ0",
        "PUNCT": "PU[LNQR]",
    },
    "STTS": {
        "NOUN": "NN", "PROPN": "N?NE", "VERB": "VV(FIN|IMP|INF|IZU|PP)", "AUX": "V[AM](FIN|IMP|INF|PP)",
        "ADJ": "ADJ[AD]", "ADV": "ADV|P(A|RO|WA)A?V", "ADP": "APPR(ART)?|APPO|APZR|PTKVZ", "CCONJ": "KON|KOKOM",
        "SCONJ": "KOU[IS]", "DET": "ART|P(D|I|ID|POS|REL|W)AT", "PRON": "P(D|I|POS|REL|W)S|PPER|PRF", "NUM": "CARD",
        "PART": "PTK(ZU|NEG|ANT|A)", "INTJ": "ITJ", "X": "FM|XY|TRUNC", "PUNCT": r"\$([.,(\[]|\*LRB\*)",
    },
    "Brown": {
        "NOUN": "N[NR]S?[$]?", "PROPN": "NPS?[$]?", "AUX": r"MD\*?", "ADJ": "JJ[RST]?[$]?|OD",
        "VERB": r"(VB[DGNZ]?|BE(DZ?|[GMNRZ])?|HV[DGNZ]?|DO[DZ]?)\*?", "ADV": "RB[RT$]?|RN|W?QLP?|WRB",
        "ADP": "IN|RP", "CCONJ": "CC", "SCONJ": "CS", "DET": "AT|DT[ISX]?[$]?|AB[LNX]|AP[$]?|WDT", "NUM": "CD[$]?",
        "PRON": "PP(SS?|LS?|O|[$]+)|PN[$]?|WP[$OS]|EX", "PART": r"TO|\*", "INTJ": "UH", "X": "FW-.*|NIL",
        "PUNCT": _MARKS,
    },
    "CLAWS7": {  # also SUSANNE, which adds small letters. Two digits number the words of a phrase.
        "NOUN": r"(N[DN]|NP[DM])\w*", "PROPN": r"NP\w*", "AUX": r"VM\w*", "VERB": r"V[BDHV][0DGIMNRZ]\w*",
        "ADJ": r"(J[ABJK]|MD)\w*", "ADV": r"R[AEGLPRT]\w*", "ADP": r"I[CFIOW]\w*", "CCONJ": r"(CC|LE)\w*",
        "SCONJ": r"(CS|BCL|BTO)\w*", "DET": r"(AT|D[ABD])\w*", "PRON": r"(APPG|P[NP])\w*|EX", "NUM": r"M[CF]\w*",
        "PART": "TO|XX|G[EG]", "INTJ": r"UH\w*", "X": r"(F[ABOUW]|ZZ)\w*", "PUNCT": f"{_MARKS}|Y[A-Z]{{1,3}}",
    },
    "TreeTagger French": {  # its Italian is much the same
        "NOUN": "NOM", "PROPN": "NAM|NPR", "VERB": "VER(:.+)?", "ADJ": "ADJ", "ADV": "ADV", "ADP": "PR[PE](:DET)?",
        "CCONJ": "KON|CON", "DET": "DET:.+", "PRON": "PRO(:.+)?", "NUM": "NUM", "INTJ": "INT", "SYM": "SYM",
        "X": "ABR", "PUNCT": "P[UO]N(:CIT)?|SENT",
    },
    "CGN": {  # Dutch, as Frog and Alpino write it: N(soort,ev,basis)
        "PROPN": r"N\(EIGEN.*|SPEC\(DEELEIGEN\)", "NOUN": r"N\(.*", "VERB": r"WW\(.*", "ADJ": r"ADJ\(.*",
        "ADV": r"BW\(.*", "ADP": r"VZ\(.*", "CCONJ": r"VG\(NEVEN\)", "SCONJ": r"VG\(.*", "DET": r"LID\(.*",
        "PRON": r"VNW\(.*", "NUM": r"TW\(.*", "INTJ": r"TSW\(.*", "X": r"SPEC\(.*", "PUNCT": r"LET\(\)",
    },
}  # fmt: skip
# What follows a tag: a second choice (NN1-VVB, JJ|VBN), a contraction (PPS+BEZ), or Brown's -TL for a title.
_AFTER_TAG = re.compile(r"(?<=[\w$*.,:()'`-])(?:[-+|][A-Z].*|[@%])$")


@lru_cache(maxsize=1 << 14)
def universal(tag: str, tagset: str | None = None) -> str:
    """The universal tag for a corpus's own, or `_`. Without `tagset`, the first that has the tag decides."""
    tag = tag.strip().upper()
    for spelling in tag, _AFTER_TAG.sub("", tag):
        for name in [tagset] if tagset else TAGSETS:
            for meaning, pattern in TAGSETS[name].items():
                if re.fullmatch(pattern, spelling):
                    return meaning
    return "_"


def find_tagset(tags: Iterable[str]) -> str | None:
    """The tagset that has the most of these tags, if that is four in five."""
    counts = Counter(tags)
    common = counts.most_common(200)
    known = {name: sum(n for tag, n in common if universal(tag, name) != "_") for name in TAGSETS}
    best = max(known, key=known.__getitem__)
    return best if 5 * known[best] >= 4 * counts.total() > 0 else None
