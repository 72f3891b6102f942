"""Every option of a build, a query and an export, and the settings that a model holds.

This module loads nothing heavy, since `wordkin --help` is made from it. After a change, `make docs` rewrites the
reference, and `kwargs.py`, which shows these options to editors.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from wordkin.errors import WordkinError
from wordkin.options import Options, declared, flag, given, option
from wordkin.tags import read_tags

if TYPE_CHECKING:
    from wordkin.review.review import Review

MAX_WINDOW = 1000
MAX_WORDS = 100_000_000
MAX_CONTEXTS = 2**31 - 2
MAX_THREADS = 1024
MAX_K = 10_000_000
RULES = 2
PRIMARY = "primary"  # the name of the view that named measures use

_PATH = "str | os.PathLike[str]"
_WORDS = "Iterable[str] | os.PathLike[str]"  # a string is one word, and a Path a file that lists them
_NAMES = "str | Iterable[str]"  # several in a string have commas between them


# Options that several jobs share


class Threads(Options):
    threads: int | None = option(
        None, "Threads to use: by default, one for each core.", low=1, high=MAX_THREADS
    )


class Memory(Options):
    memory: int | str | None = option(
        None,
        "Stay within this, such as 2G: by default, most of what is free.",
        "SIZE",
        kind=str,
        accepts="int | str",
    )


class Cluster(Options):
    scheduler: str | None = option(None, "Run on this Dask cluster.", "ADDRESS")


class Encoding(Options):
    encoding: str = option("utf-8", "The encoding of the files that are read.", "NAME")

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise WordkinError(f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252.") from None


# Building: from files to tokens


class Documents(Options):
    input_format: str | None = option(None, "Read every file as this, whatever its name.", "NAME")
    document: str | None = option(
        None, "What a document is in plain text.", "UNIT", choices=("line", "paragraph", "file")
    )
    text_field: str | tuple[str, ...] | None = option(
        None, "The column that holds the text, or several.", "NAME", kind=list, accepts=_NAMES
    )
    columns: str | None = option(None, "A tagged file's columns, such as word,tag,lemma.", "NAMES")

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.text_field, list | tuple):
            names = tuple(self.text_field)
            self._settle("text_field", names[0] if len(names) == 1 else names or None)
        if not all(isinstance(name, str) for name in self.text_fields):
            raise WordkinError(
                f"text_field must be a column's name or a list of them, not {self.text_field!r}."
            )

    @property
    def text_fields(self) -> tuple[str, ...]:
        if self.text_field is None:
            return ()
        return self.text_field if isinstance(self.text_field, tuple) else (self.text_field,)


class FileSettings(Encoding, Documents):
    """How files are laid out. Models that differ only in these can be merged."""


class Tokenizing(Options):
    tokenizer: str = option("words", "What cuts text into words.", "NAME", choices=("words", "whitespace"))
    token_pattern: str | None = option(None, "What a word is, for words like c++.", "REGEX")
    keep_case: bool = option(False, "Do not put words in lower case.")
    language: str | None = option(
        None, "The text's language, such as fr: by default, it is detected.", "CODE"
    )
    segmenter: str | None = option(
        None,
        "What finds the words of Chinese, Japanese or Thai: by default, the text decides.",
        "NAME",
        choices=("spaces", "jieba", "characters"),
    )
    # The edition of the rules from a file to its words. A model keeps its own, so that its lines still match.
    rules: int = RULES

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.token_pattern is not None:
            _ = self.pattern

    @property
    def pattern(self) -> Any:
        import regex

        try:
            return regex.compile(self.token_pattern, 0 if self.keep_case else regex.IGNORECASE)
        except regex.error as error:
            raise WordkinError(f"Bad --token-pattern {self.token_pattern!r}: {error}.") from None

    @property
    def has_word_rule(self) -> bool:
        return self.tokenizer == "words" and self.token_pattern is None


class ReadingSettings(FileSettings, Tokenizing):
    parser: str | None = option(None, "Parse text with this spaCy model.", "MODEL", accepts=_PATH)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.tokenizer != "words") + (self.token_pattern is not None) + (self.parser is not None) > 1:
            raise WordkinError("--tokenizer, --token-pattern and --parser each find the words. Give one.")
        if self.segmenter is not None and (not self.has_word_rule or self.parser is not None):
            raise WordkinError("--segmenter is for the default tokenizer. Leave one of them out.")


class Subcorpus(Options):
    metadata: str | os.PathLike[str] | None = option(
        None, "A table with a row for each file: its name and its fields.", "FILE", accepts=_PATH
    )
    where: Any = option(
        None,
        "Only documents with such fields: party=Whig,Federalist or year=1900..1950. May be repeated.",
        "COLUMN=VALUE",
        kind=list,
        accepts="str | Iterable[str] | Mapping[str, object]",
    )


class Wording(Options):
    """What the tokens become before they are counted, in this order."""

    lemmas: bool = option(False, "Count a parse's lemmas, not its forms.")
    lemmatize: str | None = option(None, "Count lemmas from this language's dictionary, such as en.", "LANG")
    terms: tuple[str, ...] = option(
        (), "Multiword terms to count as words, one a line.", "FILE", kind=str, accepts=f"str | {_WORDS}"
    )
    find_terms: bool = option(False, "Find terms such as `new york`.")
    split_pos: bool = option(False, "Keep plant/NOUN and plant/VERB apart.")
    keep_forms: bool = option(False, "Do not fold `doctors` into `doctor`, as the default model does.")


# Building: from tokens to counts


class VocabularySettings(Options):
    """The words that all views of a model share."""

    min_count: int = option(5, "Leave out words seen fewer times.", low=1, high=2**62)
    max_words: int | None = option(None, "Keep the most frequent words.", low=1, high=MAX_WORDS)
    stop_words: tuple[str, ...] = option(
        (), "Leave these out, such as en or stop.txt.", "LANG|FILE", kind=str, accepts=f"str | {_WORDS}"
    )
    pos: tuple[str, ...] = option(
        (), "The words' part of speech, such as NOUN or NOUN,PROPN.", "TAG", kind=str, accepts=_NAMES
    )
    context_pos: tuple[str, ...] = option(
        (), "The contexts' part of speech.", "TAG", kind=str, accepts=_NAMES
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "pos", "context_pos":
            self._settle(name, tuple(sorted(read_tags(getattr(self, name)))))


_WINDOWS = ("window", "sentence", "paragraph")  # the last two are windows as wide as they are
APPLIES_TO = {
    "window": ("window",),
    "taper": ("window",),
    "side": _WINDOWS,
    "positional": _WINDOWS,
    "unit": ("document",),
    "relations": ("syntax",),
    "drop_relation": ("syntax",),
    "order": (*_WINDOWS, "syntax"),
}


class ContextSettings(Options):
    """The contexts of one view."""

    context: str = option("window", "What a context is.", "KIND", choices=(*_WINDOWS, "document", "syntax"))
    window: int = option(5, "Count the words up to this far away.", low=1, high=MAX_WINDOW)
    side: str = option("both", "Where contexts stand.", "SIDE", choices=("both", "left", "right"))
    taper: str = option(
        "flat", "How a word counts by its distance.", "HOW", choices=("flat", "linear", "harmonic")
    )
    positional: bool = option(False, "Keep left and right apart.")
    unit: str = option(
        "document", "What a document context is.", "UNIT", choices=("document", "paragraph", "sentence")
    )
    relations: str = option("all", "For syntax: all, peirsman, or such as subj,obj.", "SET", accepts=_NAMES)
    drop_relation: bool = option(False, "For syntax: eat, not obj:eat.")
    order: int = option(1, "2 counts the contexts of a word's contexts.", "1|2", low=1, high=2)
    max_contexts: int | None = option(None, "Keep the most frequent contexts.", low=1, high=MAX_CONTEXTS)
    min_pair_count: float | None = option(None, "Drop smaller cells.", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_applies(self.keywords(ContextSettings))

    def check_applies(self, names: Iterable[str]) -> None:
        for name in names:
            if not self.applies(name):
                raise WordkinError(
                    f"{flag(name)} does not apply to --context {self.context}. "
                    f"It is for: {', '.join(APPLIES_TO[name])}."
                )

    def applies(self, name: str) -> bool:
        return name not in APPLIES_TO or self.context in APPLIES_TO[name]

    @property
    def is_window(self) -> bool:
        return self.context in _WINDOWS


class Reduction(Options):
    dimensions: int | None = option(None, "Also reduce the space to this size, by SVD.", low=1)
    exponent: float = option(0.0, "The power of the singular values.", low=0, high=2)
    seed: int = option(0, "For the SVD.", low=0, high=2**32 - 1)


# Building: the ready-made models


@dataclass(frozen=True, kw_only=True)
class Blend:
    """A default scoring: a weighted sum of cosines, each divided by how crowded the two words' neighbourhoods are."""

    shares: Mapping[str, float]  # of each view's cosine
    reduced_share: float
    reduced_from: Mapping[str, float]  # each view's share of what the reduced space is made from
    shift: float = 2.5
    cds: float = 0.75
    dimensions: int = 320
    cells: int | None = 300  # the most contexts that a word keeps in a view
    set_back: float = 0.35  # the share of its score that a name loses beside an ordinary word
    pooled: bool = False  # whether words that are spelled alike share their reduced vectors

    def __post_init__(self) -> None:
        if not self.shares or min(*self.shares.values(), self.reduced_share, self.shift, self.cds) <= 0:
            raise ValueError("a share of its default scoring is not positive")

    def among(self, n_words: int) -> "Blend":
        """Among few words, PMI is so low that a shift would drop every tie."""
        return self if n_words >= 500 else replace(self, shift=1)


@dataclass(frozen=True)
class Preset:
    views: Mapping[str, ContextSettings]
    blend: Blend


def _near_and_wide(near: float, wide: float) -> Preset:
    """A narrow window that keeps left and right apart finds words that can replace each other, and a wide one
    words of one topic. The reduced space sees a likeness between words that share few contexts."""
    views = {
        PRIMARY: ContextSettings(window=2, positional=True),
        "wide": ContextSettings(window=10, taper="harmonic"),
    }
    return Preset(
        views,
        Blend(
            shares={PRIMARY: near, "wide": wide}, reduced_share=0.4, reduced_from={PRIMARY: 0.6, "wide": 0.4}
        ),
    )


PRESETS = {
    "default": _near_and_wide(0.2, 0.4),
    "similar": _near_and_wide(0.45, 0.15),
    "related": Preset(
        {PRIMARY: ContextSettings(window=10, taper="linear")},
        Blend(shares={PRIMARY: 0.65}, reduced_share=0.35, reduced_from={PRIMARY: 1}),
    ),
}


class ModelKind(Options):
    preset: str | None = option(None, "A ready-made model.", "NAME", choices=tuple(PRESETS))
    mergeable: bool = option(False, "Keep what `wordkin merge` needs.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides what a model holds. A model made from counts has no `views`, and is not `built`."""

    preset: str | None = None
    mergeable: bool = False
    where: tuple[str, ...] = ()  # the conditions that chose its documents
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    wording: Wording = field(default_factory=Wording)
    vocabulary: VocabularySettings = field(default_factory=lambda: VocabularySettings(min_count=1))
    views: Mapping[str, ContextSettings] = field(default_factory=dict)  # PRIMARY, and any others
    reduction: Reduction = field(default_factory=Reduction)

    @property
    def built(self) -> bool:
        return bool(self.views)

    @property
    def primary(self) -> ContextSettings:
        return self.views[PRIMARY]

    @property
    def counts_repeats_once(self) -> bool:
        return self.preset is not None and self.reading.rules > 1

    @property
    def has_parsed_lemmas(self) -> bool:
        """Whether its words are the lemmas that a parse gave."""
        return self.built and (self.wording.lemmas or self.primary.context == "syntax")

    @property
    def folds_forms(self) -> bool:
        wording = self.wording
        literal = wording.keep_forms or wording.lemmas or wording.lemmatize or wording.split_pos
        return self.preset is not None and not literal

    @property
    def least_form_count(self) -> int:
        """A form under `min_count` may still add to a lemma that reaches it."""
        return 1 if self.folds_forms else self.vocabulary.min_count

    @property
    def relation_sets(self) -> list[str]:
        """The sets of relations whose arcs the views count. A second order goes on through all relations."""
        syntactic = [view for view in self.views.values() if view.context == "syntax"]
        return sorted(
            {view.relations for view in syntactic} | {"all" for view in syntactic if view.order == 2}
        )

    def to_json(self) -> dict[str, Any]:
        """One flat dict under the options' own names, with the further views under `views`."""
        if not self.built:
            return {}
        flat: dict[str, Any] = {"preset": self.preset, "mergeable": self.mergeable, "where": self.where}
        for group in self.primary, self.vocabulary, self.reading, self.wording, self.reduction:
            flat |= vars(group)
        return flat | {
            "views": {name: dict(vars(view)) for name, view in self.views.items() if name != PRIMARY}
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if not stored:
            return cls()
        flat: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        views = {PRIMARY: flat, **stored["views"]}
        return cls(
            preset=flat["preset"],
            mergeable=flat["mergeable"],
            where=flat.get("where", ()),
            reading=replace(ReadingSettings.pick(flat), rules=flat["rules"]),
            wording=Wording.pick(flat),
            vocabulary=VocabularySettings.pick(flat),
            views={name: ContextSettings.pick(view) for name, view in views.items()},
            reduction=Reduction.pick(flat),
        )


class ParseOptions(Threads, FileSettings):
    pass


class MergeOptions(Memory, Threads):
    """How a model is made. None of this changes what it holds."""

    scratch: str | os.PathLike[str] | None = option(
        None, "Where scratch files go: by default, beside the model.", "FOLDER", accepts=_PATH
    )


class Resources(Cluster, MergeOptions):
    pass


class CorpusOptions(Subcorpus, ReadingSettings):
    pass


class BuildOptions(
    Resources, CorpusOptions, Wording, VocabularySettings, Reduction, ContextSettings, ModelKind
):
    pass


# Asking: which scorer, how it scores, and which words it lists


class ScorerOptions(Encoding):
    """What the command line's MODEL is opened with."""

    wordnet: str | None = option(None, "Score with this wordnet too.", "PATH_OR_ID")
    concepts: bool = option(False, "With --wordnet: compare concept profiles.")
    concept_size: int | None = option(None, "With --concepts: about how many words in each.", low=1)
    ic: str | None = option(None, "Information content for a wordnet.", "FILE|MODEL")


class WeightingOptions(Options):
    takes_parameters: ClassVar[bool] = True

    weighting: str | None = option(None, "Such as ppmi, pmi, cp or count.", "NAME")
    cds: float | None = option(None, "For PMI: the exponent on context counts (1).")
    shift: float | None = option(None, "For PMI: subtract the logarithm of this (1).")
    parameters: tuple[tuple[str, float], ...] = ()

    @classmethod
    def pick(cls, keywords: Mapping[str, Any]) -> Self:
        """A name that no group declares is taken for a parameter of a registered measure or weighting."""
        keywords = given(keywords)
        others = sorted(keywords.keys() - declared(ExportOptions).keys() - declared(cls).keys())
        own = {name: value for name, value in keywords.items() if name in declared(cls)}
        return cls(**own, parameters=tuple((name, keywords[name]) for name in others))

    def keywords(self, group: type[Options] | None = None) -> dict[str, Any]:
        return super().keywords(group) | dict(self.parameters if (group or self).takes_parameters else ())


class MeasureName(Options):
    measure: str | None = option(None, "See `wordkin measures`. By default, the model's own scoring.", "NAME")


class MeasureOptions(WeightingOptions, MeasureName):
    """The choice of a distributional measure."""

    symmetrize: str | None = option(
        None, "Make one score of both directions.", "HOW", choices=("closest", "farthest", "mean")
    )
    by_relation: str | None = option(None, "Score each relation apart.", "HOW", choices=("mean", "closest"))
    keep_prepositions: bool = option(False, "With --by-relation: score even a rare preposition apart.")
    min_shared: int | None = option(
        None,
        "With --by-relation: the shared contexts that a neighbour's score must rest on (up to 15).",
        low=1,
    )
    shared_only: bool = option(False, "Sum over shared contexts alone.")
    alpha: float | None = option(None, "For skew (0.99).")
    beta: float | None = option(None, "For a CRM: the weight of precision (0.5).")
    gamma: float | None = option(None, "For a CRM: the weight of the harmonic mean (0.5).")
    smoothing: float | None = option(None, "For the kld and div measures (0.01).")


class HsoOptions(Options):
    min_links: int | None = option(None, "For hso: the shortest path that counts (1).", low=1)
    hso_c: float | None = option(None, "For hso: the constant C (8).", low=1, high=1000)
    hso_k: float | None = option(None, "For hso: the cost of a change of direction (1).", low=0, high=1000)


class HybridOptions(Options):
    wordnet_measure: str | None = option(None, "With a wordnet: its measure (jc).", "NAME")
    weights: str | tuple[float, ...] | None = option(
        None,
        "With a wordnet: of corpus, hierarchy and definitions.",
        "A,B,C",
        accepts="str | Iterable[float]",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.weights, Iterable) and not isinstance(self.weights, str):
            self._settle("weights", tuple(self.weights))


class PartOfSpeech(Options):
    pos: tuple[str, ...] = option(
        (), "Keep to this part of speech, such as NOUN, n or NOUN,PROPN.", "TAG", kind=str, accepts=_NAMES
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("pos", read_tags(self.pos))


class ScoringOptions(Threads, HybridOptions, HsoOptions, PartOfSpeech, MeasureOptions):
    """How a pair of words is scored."""


class Exclusions(Encoding):
    min_frequency: int | None = option(None, "Only words seen this often.", low=1)
    exclude: tuple[str, ...] | Path | None = option(
        None, "A list of words to leave out.", "FILE", kind=Path, accepts=_WORDS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("exclude", _word_list("exclude", self.exclude))


class WordFilters(Exclusions):
    """Which words may be listed, as head words or as neighbours. These apply before the search."""

    top: int | None = option(None, "Only this many of the most frequent words.", low=1)


class PairFilters(Options):
    """Which of a word's nearest are listed."""

    fold_inflections: str | None = option(
        None, "Leave out a word's own inflections, in this language.", "LANG"
    )
    mutual: bool = option(False, "Only words that are on each other's list.")
    min_score: float | None = option(None, "Only neighbours this similar.")
    max_distance: float | None = option(None, "Under a distance: only neighbours this near.")
    review: "Review | Path | None" = option(
        None,
        "A review file: its accepted pairs are added, and its rejected ones left out.",
        "FILE",
        kind=Path,
        accepts=f"Review | {_PATH}",
    )


class WordOptions(WordFilters, ScoringOptions):
    """Which words are taken, and how they are scored."""


class Among(Options):
    among: tuple[str, ...] | Path | None = option(
        None, "A list of the words that may be neighbours.", "FILE", kind=Path, accepts=_WORDS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("among", _word_list("among", self.among))


class QueryOptions(Among, PairFilters, WordOptions):
    """How a word's neighbours are found."""


class HeadWords(Options):
    words: tuple[str, ...] | Path | None = option(
        None, "A list of the head words.", "FILE", kind=Path, accepts=_WORDS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("words", _word_list("words", self.words))


class ThesaurusOptions(HeadWords, Cluster, Memory, QueryOptions):
    pass


class EncoderName(Options):
    encoder: str | os.PathLike[str] | None = option(
        None,
        "A sentence encoder in ONNX: a folder, or a name on the Hugging Face hub to download.",
        "NAME_OR_FOLDER",
        accepts=_PATH,
    )


class Advice(EncoderName, Encoding):
    """The user's own evidence on what two words are to each other."""

    wordnet: Any = option(
        None,
        "A wordnet or a taxonomy, which labels the pairs that it knows.",
        "PATH_OR_ID",
        kind=str,
        accepts=f"WordNet | {_PATH}",
    )
    review: "Review | Path | None" = option(
        None,
        "A review file: its decisions hold, and improve the other proposals.",
        "FILE",
        kind=Path,
        accepts=f"Review | {_PATH}",
    )


class ExplainOptions(Advice, ScoringOptions):
    pass


class SynonymOptions(Threads, Advice, Among, Exclusions, PartOfSpeech):
    """Which of a word's sorted neighbours are listed."""

    min_confidence: float | None = option(None, "Only neighbours with this confidence.", low=0, high=1)


class EntryOptions(HeadWords, SynonymOptions):
    top: int | None = option(None, "This many of the most frequent words are the head words.", low=1)


class CollocateOptions(PartOfSpeech, WeightingOptions):
    relation: tuple[str, ...] = option(
        (), "Only contexts of this relation, or of several.", "NAME", kind=list, accepts=_NAMES
    )
    min_count: float = option(0, "Only contexts seen this often with the word.", "N", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("relation", _word_list("relation", self.relation))


def _word_list(name: str, words: Any) -> tuple[str, ...] | Path | None:
    if isinstance(words, os.PathLike):
        return Path(words)
    if isinstance(words, Iterable):
        return (words,) if isinstance(words, str) else tuple(words)
    if words is not None:
        raise WordkinError(f"{name} must be a list of words, not {words!r}.")
    return None


# Exporting


class FormatOptions(Options):
    unreviewed: bool = option(False, "For solr and querqy: also each word's neighbours, at a low weight.")
    base: str | None = option(None, "For skos: the start of each concept's IRI.", "IRI")
    language: str | None = option(
        None, "For skos: the labels' language. For search engines: the queries'.", "TAG"
    )
    min_confidence: float | None = option(
        None, "For skos (0.5) and mythes: the confidence that a synonym needs.", low=0, high=1
    )
    binary: bool = option(False, "For word2vec: the binary format.")
    dimensions: int | None = option(None, "For word2vec: the model's own, or else 300.", low=1)


class Plain(Options):
    plain: bool = option(False, "A model's nearest neighbours as they are, not sorted into relations.")


class ExportOptions(EncoderName, Plain, FormatOptions, ThesaurusOptions):
    pass


class ProposalOptions(EncoderName, Plain, ThesaurusOptions):
    min_confidence: float | None = option(None, "Only synonyms with this confidence.", low=0, high=1)
    limit: int | None = option(None, "Add only this many pairs: of synonyms, the likeliest.", low=1)


class ArticleOptions(Options):
    """What a page or a workbook of entries has under each sense."""

    collocates: int = option(8, "For a page or a workbook: collocates under each sense.", low=0, high=100)
    examples: int = option(3, "For a page or a workbook: examples under each sense.", low=0, high=100)
    cite: tuple[str, ...] = option(
        (),
        "A field of the documents to give with each example. May be repeated.",
        "COLUMN",
        kind=list,
        accepts=_NAMES,
    )
    corpus: Any = option(
        None,
        "Where the corpus is now. May be repeated.",
        "PATH",
        kind=list,
        accepts=f"{_PATH} | Iterable[{_PATH}]",
    )
    parser: str | None = option(None, "The parser that built the model.", "MODEL")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("cite", _word_list("cite", self.cite))


class EntryFileOptions(ArticleOptions, EntryOptions):
    title: str | None = option(None, "For a page: its title.", "TEXT")
    base: str | None = option(None, "For SKOS: the start of each concept's IRI.", "IRI")
    language: str | None = option(None, "For SKOS: the labels' language.", "TAG")


# Evaluating and studying


class RatingColumn(Options):
    score_column: str | int | None = option(
        None,
        "The column of ratings. Several, or `mean` for all, are averaged.",
        "NAME|N",
        kind=str,
        accepts="str | int",
    )


class SearchLanguage(Options):
    language: str | None = option(
        None, "For search: the stemmer's language. By default the model's, or else English.", "CODE"
    )


class SearchedCorpus(SearchLanguage, Encoding):
    """The documents that rules are held against."""

    corpus: Any = option(
        None,
        "Where the corpus is now. May be repeated.",
        "PATH",
        kind=list,
        accepts=f"{_PATH} | Iterable[{_PATH}]",
    )
    parser: str | None = option(None, "The parser that built the model.", "MODEL")


class RuleOptions(Advice, SearchedCorpus):
    """How search rules are proposed."""

    related: int = option(20, "The most related words for a word; 0 for none.", low=0, high=30)
    max_rules: int = option(50_000, "Keep this many of the most valuable rules.", low=1)


class ProtocolOptions(EncoderName, SearchLanguage, RatingColumn):
    """The options that only some protocols take. Each protocol names its own."""

    review: "Review | Path | None" = option(
        None,
        "For search: the file of rules. By default, those that `wordkin rules` proposes for the queries. "
        "For synonyms: decisions to learn from.",
        "FILE",
        kind=Path,
        accepts=f"Review | {_PATH}",
    )
    queries: str | os.PathLike[str] | None = option(
        None, "For search: the queries, if they are not beside the judgments.", "FILE", accepts=_PATH
    )
    nouns: int = option(5_000, "How many frequent nouns are targets and candidates.", low=2)
    nouns_from: Any = option(
        None, "What tells nouns from other words.", "WORDNET", kind=str, accepts="object"
    )
    parser: str | None = option(
        None, "A spaCy model, for pseudo-words from raw text.", "MODEL", accepts=_PATH
    )


class EvaluateOptions(ScoringOptions, Encoding, ProtocolOptions):
    measure: Any = option(
        None, "One or several, with commas. `default` is the model's own.", "NAME", kind=list, accepts=_NAMES
    )


class StudySettings(Options):
    """What decides a study's findings, and is listed in its report."""

    @classmethod
    def pick(cls, keywords: Mapping[str, Any]) -> Self:
        """Here False is a value: it switches a part of the study off."""
        return cls(**{name: keywords[name] for name in declared(cls) if keywords.get(name) is not None})

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, about in declared(type(self)).items():
            if about.accepts == "bool" and vars(self)[name] not in (True, False, None):
                raise WordkinError(f"{name} must be True or False, not {vars(self)[name]!r}.")


def _switch(default: bool | None, help: str) -> Any:
    """An option that can be turned on or off. One of the kind `bool` can only be turned on."""
    return option(default, help, kind=object, accepts="bool")


class ContextStudySettings(StudySettings):
    """The defaults are Peirsman's. `cut_offs` and `unit` follow from the corpus unless they are given."""

    nouns: int = option(10_000, "The most frequent nouns to study.", low=2)
    k: int = option(100, "Neighbours of each noun.", low=1, high=1000)
    max_contexts: int = option(2_000, "The most frequent contexts to keep.", low=1, high=MAX_CONTEXTS)
    min_count: int = option(5, "Leave out words seen fewer times.", low=1, high=2**62)
    weighting: str = option("pmi", "Such as pmi or ppmi.", "NAME")
    measure: str = option("cosine", "See `wordkin measures`.", "NAME")
    cut_offs: bool | None = _switch(None, "Drop rare cells as the paper does (unless the corpus is small).")
    unit: str | None = option(
        None, "What the document model counts.", "UNIT", choices=("document", "paragraph", "sentence")
    )


class MeasureStudySettings(StudySettings):
    window: int = option(5, "The window to set against syntax.", low=1, high=MAX_WINDOW)
    min_count: int = option(5, "Leave out words seen fewer times.", low=1, high=2**62)
    indirect: bool = _switch(True, "Run the four indirect protocols too.")


class StudyReading(FileSettings):
    parser: str | None = option(None, "Parse text with this spaCy model.", "MODEL", accepts=_PATH)


class ContextStudyOptions(Threads, StudyReading, ContextStudySettings):
    norms: str | os.PathLike[str] | None = option(None, "Association norms, or eat.", "FILE", accepts=_PATH)
    stop_words: Any = option(
        None,
        "The stop list: by default, that of the wordnet's language.",
        "LANG|FILE",
        kind=str,
        accepts=f"str | {_WORDS}",
    )


class MeasureStudyOptions(Threads, StudyReading, MeasureStudySettings, RatingColumn):
    ic: str | os.PathLike[str] | None = option(
        None, "Information content for the wordnet.", "FILE|MODEL", accepts=_PATH
    )
