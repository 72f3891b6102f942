"""The form in which words are stored."""

import unicodedata

# What the `words` tokenizer takes for one and the same character.
RESPELLINGS = {"\u2019": "'", "\u2018": "'", "\u2010": "-", "\u2011": "-", "\u00ad": ""}


def normal_form(text: str, *, keep_case: bool = False, respell: bool = False) -> str:
    """NFC and lower case. With `respell`, also straight apostrophes, plain hyphens and no soft ones."""
    if respell and not text.isascii():
        for written, meant in RESPELLINGS.items():
            text = text.replace(written, meant)
    return unicodedata.normalize("NFC", text if keep_case else text.lower())


def typed_forms(word: str, *, keep_case: bool = False) -> list[str]:
    """What a typed word may be stored as, likeliest first."""
    spaced = " ".join(word.split())
    normal = (normal_form(spaced, keep_case=keep_case, respell=respell) for respell in (False, True))
    return [word, normal_form(spaced, keep_case=True), *normal]
