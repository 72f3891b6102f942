"""Reading WN-LMF files and installed lexicons, through the `wn` package.

A lexicon with no hierarchy of its own, such as the Dutch one, borrows that of an English lexicon. The two
are joined by the interlingual index, as `expand` does in `wn`.
"""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordkin.errors import WordkinError, import_extra
from wordkin.wordnet.graph import POS, Draft, Link, Synset, normal_form
from wordkin.wordnet.readers.princeton import english_endings

LMF_SUFFIXES = (".xml", ".xml.gz", ".xml.xz", ".tar.gz", ".tar.xz", ".tgz")

_PARTS = ("", "_member", "_part", "_substance", "_location", "_portion")
_LINKS = {
    "hypernym": Link.HYPERNYM,
    "instance_hypernym": Link.HYPERNYM,
    "hyponym": Link.HYPONYM,
    "instance_hyponym": Link.HYPONYM,
    **{f"mero{part or 'nym'}": Link.MERONYM for part in _PARTS},
    **{f"holo{part or 'nym'}": Link.HOLONYM for part in _PARTS},
    "causes": Link.CAUSE,
    "entails": Link.ENTAILMENT,
    "antonym": Link.ANTONYM,
    "similar": Link.SIMILAR,
    "also": Link.ALSO_SEE,
    "attribute": Link.ATTRIBUTE,
    "pertainym": Link.PERTAINYM,
    "derivation": Link.DERIVATION,
}


@dataclass(frozen=True)
class _Lexicon:
    data: Any  # as wn.lmf.load gives it
    file: Path

    @property
    def id(self) -> str:
        return f"{self.data['id']}:{self.data['version']}"

    @property
    def language(self) -> str:
        return self.data["language"].partition("-")[0].lower()

    @property
    def has_links(self) -> bool:
        return any(synset.get("relations") for synset in self.data.get("synsets", ()))


def installed_ids(specifier: str = "*", language: str | None = None) -> list[str]:
    """The lexicons of the `wn` package that match, the most recently added last."""
    wn = import_extra("wn", "wordnet")
    try:
        if not wn.config.database_path.exists():  # asking would create it
            return []
    except OSError:  # wn has no folder yet, and the home is read-only
        return []
    try:
        return [lexicon.specifier() for lexicon in wn.lexicons(lexicon=specifier, lang=language)]
    except wn.Error as error:
        raise WordkinError(f"The wn package cannot list its lexicons: {error}") from error


def read_lmf(source: Path | str, expansion: Path | str | None = None) -> Draft:
    """Read a file or an installed lexicon, with the one that gives it its hierarchy if it has none."""
    lexicon, *others = _load(source)
    draft = (
        _draft(lexicon)
        if expansion is None and lexicon.has_links
        else _expanded(lexicon, _lender(source, lexicon, expansion, others))
    )
    if others:
        draft.notes.append(f"{source} holds {len(others) + 1} lexicons. Using the first, {lexicon.id}.")
    return draft


def _lender(
    source: Path | str, lexicon: _Lexicon, expansion: Path | str | None, others: list[_Lexicon]
) -> _Lexicon:
    candidates = iter(_load(expansion)) if expansion else _expansions(lexicon, others)
    english = next((other for other in candidates if other.has_links), None)
    if english is None:
        raise WordkinError(
            f"{lexicon.id} has no relations of its own, and no English wordnet was found to lend them. "
            f"Run `wordkin data get oewn:2024`, or name both: {source},ENGLISH_PATH_OR_ID"
        )
    return english


def _expansions(lexicon: _Lexicon, others: list[_Lexicon]) -> Iterator[_Lexicon]:
    """English lexicons, the likeliest first: in its file, required by it, beside it, installed."""
    yield from others
    for required in lexicon.data.get("requires", ()):
        for specifier in installed_ids(f"{required['id']}:{required['version']}"):
            yield from _load(specifier)
    for file in sorted(lexicon.file.parent.iterdir()):
        if file != lexicon.file and re.match(r"(oewn|ewn|omw-en|english-wordnet)\b.*\.xml", file.name):
            yield from _load(file)
    for specifier in reversed(installed_ids(language="en")):
        yield from _load(specifier)


def _load(source: Path | str) -> list[_Lexicon]:
    wn = import_extra("wn", "wordnet")
    if isinstance(source, str):
        with tempfile.TemporaryDirectory() as scratch:
            wn.export(wn.lexicons(lexicon=source), Path(scratch, "lexicon.xml"))
            return [
                _Lexicon(each.data, wn.config.database_path) for each in _load(Path(scratch, "lexicon.xml"))
            ]
    try:
        found = [
            lexicon
            for package in import_extra("wn.project", "wordnet").iterpackages(source)
            for lexicon in wn.lmf.load(package.resource_file(), progress_handler=None)["lexicons"]
        ]
    except (wn.Error, AssertionError, KeyError, ValueError) as error:
        raise WordkinError(
            f"Cannot read {source} as a WN-LMF wordnet: {error.__cause__ or error}. "
            "If it is an archive of Princeton's files, unpack it and name the folder."
        ) from error
    lexicons = [_Lexicon(lexicon, source) for lexicon in found if not lexicon.get("extends")]
    if not lexicons:
        raise WordkinError(
            f"{source} holds no whole lexicon. If it is an extension, name the one it extends."
        )
    return lexicons


def _draft(lexicon: _Lexicon) -> Draft:
    """Synsets keep their order. A sense or a link that leads out of the lexicon is left out."""
    draft = Draft(lexicon.id, [lexicon.file], language=lexicon.language)
    draft.endings = english_endings() if lexicon.language == "en" else {}
    synsets, entries = _synsets(lexicon), lexicon.data.get("entries", ())
    numbers = {synset["id"]: number for number, synset in enumerate(synsets)}
    members: list[dict[str, str]] = [dict.fromkeys(synset.get("members", ()), "") for synset in synsets]
    senses = [(entry, s) for entry in entries for s in entry.get("senses", ()) if s["synset"] in numbers]
    for entry, sense in senses:
        word, number = entry["lemma"]["writtenForm"], numbers[sense["synset"]]
        numbers[sense["id"]] = number
        # A synset lists its members in order, by their senses or by their entries.
        members[number][entry["id"] if entry["id"] in members[number] else sense["id"]] = word
        draft.senses.append((normal_form(word), number, sum(c["value"] for c in sense.get("counts", ()))))
        pos = synsets[number]["partOfSpeech"].replace("s", "a")
        draft.irregular += [(form["writtenForm"], pos, word) for form in entry.get("forms", ())]
    draft.synsets = [_synset(synset, words) for synset, words in zip(synsets, members, strict=True)]
    draft.links = [
        (numbers[source["id"]], _LINKS[relation["relType"]], numbers[relation["target"]])
        for source in (*synsets, *(sense for _, sense in senses))
        for relation in source.get("relations", ())
        if relation["relType"] in _LINKS and relation["target"] in numbers
    ]
    return draft


def _synsets(lexicon: _Lexicon) -> list[Any]:
    """The nouns, verbs, adjectives and adverbs. A synset that does not say is what its words are."""
    by_word = {
        sense["synset"]: entry["lemma"]["partOfSpeech"]
        for entry in lexicon.data.get("entries", ())
        for sense in entry.get("senses", ())
    }
    for synset in lexicon.data.get("synsets", ()):
        synset["partOfSpeech"] = synset.get("partOfSpeech") or by_word.get(synset["id"], "n")
    return [synset for synset in lexicon.data.get("synsets", ()) if synset["partOfSpeech"] in (*POS, "s")]


def _synset(synset: Any, members: dict[str, str]) -> Synset:
    offset = re.search(r"-(\d{8})-[nvasr]$", synset["id"])
    return Synset(
        synset["partOfSpeech"],
        [word for word in members.values() if word],
        gloss="; ".join(definition["text"] for definition in synset.get("definitions", ())),
        examples=[example["text"].strip('"') for example in synset.get("examples", ())],
        category=synset.get("lexfile") or "",
        offset=int(offset[1]) if offset else -1,
        label=synset["id"],
    )


def _expanded(lexicon: _Lexicon, english: _Lexicon) -> Draft:
    """The English synsets and links, with this lexicon's words in place of the English ones."""
    own, draft = _draft(lexicon), _draft(english)
    by_index = {s["ili"]: i for i, s in enumerate(_synsets(english)) if s["ili"] not in ("", "in")}
    for synset in draft.synsets:
        synset.label = f"{synset.label} ({synset.lemmas[0]})" if synset.lemmas else synset.label
        synset.lemmas, synset.examples = (), ()
    linked = {end for source, _, target in own.links for end in (source, target)}
    numbers = []
    for i, (synset, data) in enumerate(zip(own.synsets, _synsets(lexicon), strict=True)):
        numbers.append(by_index.get(data["ili"], len(draft.synsets)))
        if numbers[-1] == len(draft.synsets):
            synset.placed, synset.offset = i in linked, -1
            draft.synsets.append(synset)
        else:
            twin = draft.synsets[numbers[-1]]
            twin.lemmas, twin.examples = [*twin.lemmas, *synset.lemmas], synset.examples
            twin.gloss = synset.gloss or twin.gloss
    unmatched = sum(data["ili"] not in by_index for data in _synsets(lexicon))
    if unmatched == len(numbers):
        raise WordkinError(
            f"{lexicon.id} shares no interlingual index with {english.id}, so it cannot use its relations. "
            "Use a wordnet that has relations of its own."
        )
    own.notes.append(
        f"{lexicon.id} takes its relations from {english.id}, which lacks {unmatched:,} of its synsets."
    )
    own.title, own.files, own.synsets = (
        f"{own.title} with {draft.title}",
        own.files + draft.files,
        draft.synsets,
    )
    own.lender = draft
    own.links = draft.links + [(numbers[source], link, numbers[target]) for source, link, target in own.links]
    own.senses = [(word, numbers[synset], count) for word, synset, count in own.senses]
    return own
