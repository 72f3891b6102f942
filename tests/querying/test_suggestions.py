"""Near spellings, which every message about an unknown name offers."""

import bz2
import random
import re
import string
from collections import Counter

from wordkin.errors import near_spellings


def slip(word, chance):
    """One letter dropped, added, replaced, or swapped with the next."""
    at, letter = chance.randrange(len(word) - 1), chance.choice(string.ascii_lowercase)
    before, own, following, after = word[:at], word[at], word[at + 1], word[at + 2 :]
    middles = [following, letter + own + following, letter + following, following + own]
    return before + chance.choice(middles) + after


def test_the_nearest_come_first_and_then_the_commonest():
    known = ["horse", "house", "bank", "nurse", "hose", "ruse", "bak", "beak"]
    assert [near_spellings(typed, known)[0] for typed in ("bnak", "hosue", "nruse")] == [
        "bank",
        "house",
        "nurse",
    ]
    assert near_spellings("housse", known) == ["house", "horse", "hose"]
    assert near_spellings("zebra", known) == []


def test_a_dropped_letter_is_likelier_than_a_stray_one():
    assert near_spellings("mone", ["more", "move", "money"]) == ["money", "more", "move"]


def test_a_single_slip_of_a_common_word_leads_to_it(shared_data):
    with bz2.open(shared_data / "corpora" / "simplewiki-2018.txt.bz2", "rt", encoding="utf-8") as corpus:
        counts = Counter(re.findall("[a-z]+", corpus.read(3_000_000).lower()))
    known, chance = [word for word, _ in counts.most_common()], random.Random(1)
    slips = [(word, slip(word, chance)) for word in known[:1000] if len(word) > 3]
    found = [near_spellings(typed, known)[0] == word for word, typed in slips if typed not in counts]
    assert sum(found) / len(found) >= 0.92
