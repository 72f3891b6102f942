"""A merge equals one build of all the text."""

import pytest

import wordkin as wk

ON_TEXT = [
    {},
    {"window": 3, "stop_words": ["w0"], "max_words": 40, "max_contexts": 50, "min_pair_count": 2},
    {"window": 7, "taper": "harmonic", "min_pair_count": 1},
    {"window": 2, "positional": True, "max_contexts": 31},
    {"window": 2, "order": 2, "max_words": 20, "max_contexts": 30},
    {"window": 2, "dimensions": 4, "terms": ["w0 w1"]},
    {"context": "sentence"},
    {"unit": "paragraph", "max_contexts": 25},
]
ON_PARSES = [
    {"relations": "all"},
    {"relations": "peirsman", "max_words": 5, "max_contexts": 9},
    {"relations": "obj", "order": 2, "max_contexts": 9, "stop_words": ["water"]},
    {"relations": "all", "drop_relation": True, "split_pos": True},
    {"window": 2, "lemmas": True, "pos": "NOUN", "context_pos": "VERB", "order": 2},
]


@pytest.fixture
def corpora(prose, treebank, write):
    def make(options):
        if options in ON_PARSES:
            return [write(f"{seed}.conllu", treebank(12, seed)) for seed in range(3)]
        return [write(f"{seed}.txt", "\n".join(prose(12, seed))) for seed in range(3)]

    return make


@pytest.mark.parametrize("options", ON_TEXT + ON_PARSES, ids=str)
def test_a_merge_is_one_build_down_to_the_files(corpora, files_of, squeeze, tmp_path, options):
    paths = corpora(options)
    wk.build(paths, mergeable=True, min_count=3, output=tmp_path / "whole", **options)
    a, b, c = (wk.build(path, mergeable=True, min_count=3, **options) for path in paths)
    wk.merge([a, b], output=tmp_path / "two")
    squeeze(task_bytes=30_000)
    wk.merge([tmp_path / "two", c], output=tmp_path / "three")
    assert files_of(tmp_path / "three") == files_of(tmp_path / "whole")


@pytest.mark.parametrize(
    "options",
    [{}, {"window": 9, "taper": "linear"}, {"window": 1, "order": 2}, {"unit": "sentence"}, ON_PARSES[0]],
    ids=str,
)
def test_models_that_lost_nothing_merge_as_they_are(content, corpora, options):
    paths, options = corpora(options), options | {"min_count": 1, "stop_words": ["w1"]}
    a, b, c = (wk.build(path, **options) for path in paths)
    assert content(wk.merge([wk.merge([a, b]), c])) == content(wk.build(paths, **options))


@pytest.mark.parametrize(
    "cut", [{"min_count": 2}, {"max_words": 9}, {"max_contexts": 9}, {"min_pair_count": 2}]
)
def test_a_model_that_lost_counts_is_refused(prose, cut):
    space = wk.build(texts=prose(), **{"window": 2, "min_count": 1} | cut)
    with pytest.raises(wk.WordkinError, match="--mergeable"):
        wk.merge([space, space])


@pytest.mark.parametrize("options", [{}, {"window": 2}], ids=str)
def test_text_too_short_for_a_model_can_still_be_added(cli, files_of, tmp_path, write, options):
    paths = [write(f"{name}.txt", f"red fox, red {name}") for name in ("owl", "hen", "elk")]
    options = options | {"mergeable": True, "min_count": 3}
    parts = [path.with_suffix(".wk") for path in paths]
    for path, part in zip(paths, parts, strict=True):
        assert wk.build(path, output=part, **options).words == []
    assert (cli("info", parts[0]).code, cli("similar", parts[0], "red").code) == (0, 2)
    wk.merge(parts, output=tmp_path / "merged")
    wk.build(paths, output=tmp_path / "whole", **options)
    assert files_of(tmp_path / "merged") == files_of(tmp_path / "whole")


def test_the_command(cli, files_of, prose, tmp_path):
    for name, window in ("a", 2), ("b", 2), ("c", 3):
        wk.build(texts=prose(seed=ord(name)), window=window, min_count=1, output=tmp_path / name)
    a, b, c, out = (tmp_path / name for name in ("a", "b", "c", "out"))
    before = files_of(a)
    assert "--window: 2 and 3" in cli("merge", a, c, "-o", out).err
    assert cli("merge", a, b, "-o", a, "--force").code == 2
    assert files_of(a) == before
    assert cli("merge", a, b, "-o", out).code == 0
    whole = wk.build(texts=prose(seed=ord("a")) + prose(seed=ord("b")), window=2, min_count=1)
    assert (wk.load(out).counts != whole.counts).nnz == 0


@pytest.mark.parametrize("large", [2_147_483_647, 16_777_216, 2**53])
def test_counts_neither_overflow_nor_round(cells, large):
    a = wk.Space.from_counts([[large, 1]], ["A"], ["x", "y"])
    b = wk.Space.from_counts([[5, 0], [0, 1]], ["b", "A"], ["z", "x"])
    assert cells(wk.merge([a, b])) == {("A", "x"): large + 1, ("A", "y"): 1, ("b", "z"): 5}


def test_a_sum_past_the_limit_is_refused():
    space = wk.Space.from_counts([[2**62]], ["a"], ["x"])
    with pytest.raises(wk.WordkinError, match="limit"):
        wk.merge([space, wk.Space.from_counts([[1]], ["a"], ["x"])])
