"""The options of `settings.py`, as types for editors and mypy. `make docs` writes this file."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from wordkin.review.review import Review
    from wordkin.scorers.network import WordNet


class Threads(TypedDict, total=False):
    threads: int | None


class Memory(TypedDict, total=False):
    memory: int | str | None


class Cluster(TypedDict, total=False):
    scheduler: str | None


class Encoding(TypedDict, total=False):
    encoding: str | None


class Documents(TypedDict, total=False):
    input_format: str | None
    document: str | None
    text_field: str | Iterable[str] | None
    columns: str | None


class FileSettings(Encoding, Documents, total=False):
    pass


class Tokenizing(TypedDict, total=False):
    tokenizer: str | None
    token_pattern: str | None
    keep_case: bool
    language: str | None
    segmenter: str | None


class ReadingSettings(FileSettings, Tokenizing, total=False):
    parser: str | os.PathLike[str] | None


class Subcorpus(TypedDict, total=False):
    metadata: str | os.PathLike[str] | None
    where: str | Iterable[str] | Mapping[str, object] | None


class Wording(TypedDict, total=False):
    lemmas: bool
    lemmatize: str | None
    terms: str | Iterable[str] | os.PathLike[str] | None
    find_terms: bool
    split_pos: bool
    keep_forms: bool


class VocabularySettings(TypedDict, total=False):
    min_count: int | None
    max_words: int | None
    stop_words: str | Iterable[str] | os.PathLike[str] | None
    pos: str | Iterable[str] | None
    context_pos: str | Iterable[str] | None


class ContextSettings(TypedDict, total=False):
    context: str | None
    window: int | None
    side: str | None
    taper: str | None
    positional: bool
    unit: str | None
    relations: str | Iterable[str] | None
    drop_relation: bool
    order: int | None
    max_contexts: int | None
    min_pair_count: float | None


class Reduction(TypedDict, total=False):
    dimensions: int | None
    exponent: float | None
    seed: int | None


class ModelKind(TypedDict, total=False):
    preset: str | None
    mergeable: bool


class ParseOptions(Threads, FileSettings, total=False):
    pass


class MergeOptions(Memory, Threads, total=False):
    scratch: str | os.PathLike[str] | None


class Resources(Cluster, MergeOptions, total=False):
    pass


class CorpusOptions(Subcorpus, ReadingSettings, total=False):
    pass


class BuildOptions(
    Resources, CorpusOptions, Wording, VocabularySettings, Reduction, ContextSettings, ModelKind, total=False
):
    pass


class ScorerOptions(Encoding, total=False):
    wordnet: str | None
    concepts: bool
    concept_size: int | None
    ic: str | None


class WeightingOptions(TypedDict, total=False):
    weighting: str | None
    cds: float | None
    shift: float | None


class MeasureName(TypedDict, total=False):
    measure: str | None


class MeasureOptions(WeightingOptions, MeasureName, total=False):
    symmetrize: str | None
    by_relation: str | None
    keep_prepositions: bool
    min_shared: int | None
    shared_only: bool
    alpha: float | None
    beta: float | None
    gamma: float | None
    smoothing: float | None


class HsoOptions(TypedDict, total=False):
    min_links: int | None
    hso_c: float | None
    hso_k: float | None


class HybridOptions(TypedDict, total=False):
    wordnet_measure: str | None
    weights: str | Iterable[float] | None


class PartOfSpeech(TypedDict, total=False):
    pos: str | Iterable[str] | None


class ScoringOptions(Threads, HybridOptions, HsoOptions, PartOfSpeech, MeasureOptions, total=False):
    pass


class Exclusions(Encoding, total=False):
    min_frequency: int | None
    exclude: Iterable[str] | os.PathLike[str] | None


class WordFilters(Exclusions, total=False):
    top: int | None


class PairFilters(TypedDict, total=False):
    fold_inflections: str | None
    mutual: bool
    min_score: float | None
    max_distance: float | None
    review: "Review | str | os.PathLike[str] | None"


class WordOptions(WordFilters, ScoringOptions, total=False):
    pass


class Among(TypedDict, total=False):
    among: Iterable[str] | os.PathLike[str] | None


class QueryOptions(Among, PairFilters, WordOptions, total=False):
    pass


class HeadWords(TypedDict, total=False):
    words: Iterable[str] | os.PathLike[str] | None


class ThesaurusOptions(HeadWords, Cluster, Memory, QueryOptions, total=False):
    pass


class EncoderName(TypedDict, total=False):
    encoder: str | os.PathLike[str] | None


class Advice(EncoderName, Encoding, total=False):
    wordnet: "WordNet | str | os.PathLike[str] | None"
    review: "Review | str | os.PathLike[str] | None"


class ExplainOptions(Advice, ScoringOptions, total=False):
    pass


class SynonymOptions(Threads, Advice, Among, Exclusions, PartOfSpeech, total=False):
    min_confidence: float | None


class EntryOptions(HeadWords, SynonymOptions, total=False):
    top: int | None


class CollocateOptions(PartOfSpeech, WeightingOptions, total=False):
    relation: str | Iterable[str] | None
    min_count: float | None


class FormatOptions(TypedDict, total=False):
    unreviewed: bool
    base: str | None
    language: str | None
    min_confidence: float | None
    binary: bool
    dimensions: int | None


class Plain(TypedDict, total=False):
    plain: bool


class ExportOptions(EncoderName, Plain, FormatOptions, ThesaurusOptions, total=False):
    pass


class ProposalOptions(EncoderName, Plain, ThesaurusOptions, total=False):
    min_confidence: float | None
    limit: int | None


class ArticleOptions(TypedDict, total=False):
    collocates: int | None
    examples: int | None
    cite: str | Iterable[str] | None
    corpus: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
    parser: str | None


class EntryFileOptions(ArticleOptions, EntryOptions, total=False):
    title: str | None
    base: str | None
    language: str | None


class RatingColumn(TypedDict, total=False):
    score_column: str | int | None


class SearchLanguage(TypedDict, total=False):
    language: str | None


class SearchedCorpus(SearchLanguage, Encoding, total=False):
    corpus: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
    parser: str | None


class RuleOptions(Advice, SearchedCorpus, total=False):
    related: int | None
    max_rules: int | None


class ProtocolOptions(EncoderName, SearchLanguage, RatingColumn, total=False):
    review: "Review | str | os.PathLike[str] | None"
    queries: str | os.PathLike[str] | None
    nouns: int | None
    nouns_from: object | None
    parser: str | os.PathLike[str] | None


class EvaluateOptions(ScoringOptions, Encoding, ProtocolOptions, total=False):
    pass


class StudySettings(TypedDict, total=False):
    pass


class ContextStudySettings(StudySettings, total=False):
    nouns: int | None
    k: int | None
    max_contexts: int | None
    min_count: int | None
    weighting: str | None
    measure: str | None
    cut_offs: bool | None
    unit: str | None


class MeasureStudySettings(StudySettings, total=False):
    window: int | None
    min_count: int | None
    indirect: bool | None


class StudyReading(FileSettings, total=False):
    parser: str | os.PathLike[str] | None


class ContextStudyOptions(Threads, StudyReading, ContextStudySettings, total=False):
    norms: str | os.PathLike[str] | None
    stop_words: str | Iterable[str] | os.PathLike[str] | None


class MeasureStudyOptions(Threads, StudyReading, MeasureStudySettings, RatingColumn, total=False):
    ic: str | os.PathLike[str] | None
