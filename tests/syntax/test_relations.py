"""Each construction in both schemes, with its contexts worked out."""

import gzip
import re
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.counting.syntax import LABELS
from wordkin.counting.syntax_relations import RelationSet
from wordkin.errors import WordkinError

# The sentence: Universal Dependencies, ClearNLP, the contexts of `peirsman`, and what `all` adds to them
# besides inverses.
SENTENCES = {
    "dogs eat meat": (
        "dogs=dog/NOUN/2/nsubj eat/VERB/0/root meat/NOUN/2/obj",
        "dogs=dog/NOUN/2/nsubj eat/VERB/0/ROOT meat/NOUN/2/dobj",
        "dog subj:eat, meat obj:eat",
        "",
    ),
    "meat is eaten by dogs": (
        "meat/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root by/ADP/5/case dog/NOUN/3/obl:agent",
        "meat/NOUN/3/nsubjpass be/AUX/3/auxpass eat/VERB/0/ROOT by/ADP/3/agent dog/NOUN/4/pobj",
        "dog subj:eat, meat obj:eat",
        "",
    ),
    "she eats quickly with a fork": (
        "she/PRON/2/nsubj eat/VERB/0/root quickly/ADV/2/advmod With/ADP/6/case a/DET/6/det fork/NOUN/2/obl",
        "she/PRON/2/nsubj eat/VERB/0/ROOT quickly/ADV/2/advmod With/ADP/2/prep a/DET/6/det fork/NOUN/4/pobj",
        "fork obl_with:eat",
        "eat advmod:quickly",
    ),
    "red doors of Rome": (
        "red/ADJ/2/amod door/NOUN/0/root of/ADP/4/case Rome/PROPN/2/nmod",
        "red/ADJ/2/amod door/NOUN/0/ROOT of/ADP/2/prep Rome/PROPN/3/pobj",
        "door amod:red, door nmod_of:Rome",
        "",
    ),
    "the dog's meat bowl": (
        "dog/NOUN/4/nmod:poss 's/PART/1/case meat/NOUN/4/compound bowl/NOUN/0/root",
        "dog/NOUN/4/poss 's/PART/1/case meat/NOUN/4/compound bowl/NOUN/0/ROOT",
        "",
        "bowl poss:dog, bowl compound:meat",
    ),
    "at the baker's": (
        "eat/VERB/0/root at/ADP/3/case baker/NOUN/1/obl 's/PART/3/case",
        "eat/VERB/0/ROOT at/ADP/1/prep baker/NOUN/2/pobj 's/PART/3/case",
        "baker obl_at:eat",
        "",
    ),
    "Rex, a dog": (
        "Rex/PROPN/0/root ,/PUNCT/4/punct a/DET/4/det dog/NOUN/1/appos",
        "Rex/PROPN/0/ROOT ,/PUNCT/1/punct a/DET/4/det dog/NOUN/1/appos",
        "Rex appos:dog, dog appos:Rex",
        "",
    ),
    "cats, you, dogs and owls": (
        "cat/NOUN/0/root you/PRON/1/conj dog/NOUN/1/conj and/CCONJ/5/cc owl/NOUN/1/conj",
        "cat/NOUN/0/ROOT you/PRON/1/conj dog/NOUN/2/conj and/CCONJ/3/cc owl/NOUN/3/conj",
        "cat conj:dog, cat conj:owl, dog conj:cat, dog conj:owl, owl conj:cat, owl conj:dog",
        "",
    ),
    "sing and dance": (
        "sing/VERB/0/root and/CCONJ/3/cc dance/VERB/1/conj",
        "sing/VERB/0/ROOT and/CCONJ/1/cc dance/VERB/1/conj",
        "",
        "sing conj:dance, dance conj:sing",
    ),
    "live in towns and on farms": (
        "live/VERB/0/root in/ADP/3/case town/NOUN/1/obl and/CCONJ/6/cc on/ADP/6/case farm/NOUN/3/conj",
        "live/VERB/0/ROOT in/ADP/1/prep town/NOUN/2/pobj and/CCONJ/2/cc on/ADP/2/conj farm/NOUN/5/pobj",
        "town obl_in:live, town conj:farm, farm conj:town",
        "",
    ),
    "walk to and from school": (
        "walk/VERB/0/root to/ADP/5/case and/CCONJ/4/cc from/ADP/2/conj school/NOUN/1/obl",
        "walk/VERB/0/ROOT to/ADP/1/prep and/CCONJ/2/cc from/ADP/2/conj school/NOUN/4/pobj",
        "school obl_to_from:walk",
        "",
    ),
    "men gave hope up": (
        "man/NOUN/2/nsubj gave=give/VERB/0/root hope/NOUN/2/obj up/ADP/2/compound:prt",
        "man/NOUN/2/nsubj gave=give/VERB/0/ROOT hope/NOUN/2/dobj up/ADP/2/prt",
        "man subj:give up, hope obj:give up",
        "",
    ),
    "offer goods off": (
        "offer/VERB/0/root goods/NOUN/1/obj off/ADV/1/compound:prt",
        "offer/VERB/0/ROOT goods/NOUN/1/dobj off/ADV/1/prt",
        "goods obj:offer off",
        "",
    ),
    "give bones to dogs": (
        "give/VERB/0/root bone/NOUN/1/obj to/ADP/4/case dog/NOUN/1/obl",
        "give/VERB/0/ROOT bone/NOUN/1/dobj to/ADP/1/dative dog/NOUN/3/pobj",
        "bone obj:give, dog obl_to:give",
        "",
    ),
    "give dogs bones": (
        "give/VERB/0/root dog/NOUN/1/iobj bone/NOUN/1/obj",
        "give/VERB/0/ROOT dog/NOUN/1/dative bone/NOUN/1/dobj",
        "bone obj:give",
        "dog iobj:give",
    ),
    "run out of town": (
        "run/VERB/0/root out/ADP/4/case of/ADP/4/case town/NOUN/1/obl",
        "run/VERB/0/ROOT out/ADP/1/prep of/ADP/2/prep town/NOUN/3/pobj",
        "town obl_out_of:run",
        "",
    ),
    "stop because of rain": (
        "stop/VERB/0/root because/ADP/4/case of/ADP/2/fixed rain/NOUN/1/obl",
        "stop/VERB/0/ROOT because/SCONJ/1/prep of/ADP/2/pcomp rain/NOUN/2/pobj",
        "rain obl_because_of:stop",
        "",
    ),
    "pets such as cats": (
        "pet/NOUN/0/root such/ADJ/4/case as/ADP/2/fixed cat/NOUN/1/nmod",
        "pet/NOUN/0/ROOT such/ADJ/3/amod as/ADP/1/prep cat/NOUN/3/pobj",
        "pet nmod_such_as:cat",
        "",
    ),
    "learn by reading books": (
        "learn/VERB/0/root by/SCONJ/3/mark read/VERB/1/advcl book/NOUN/3/obj",
        "learn/VERB/0/ROOT by/ADP/1/prep read/VERB/2/pcomp book/NOUN/3/dobj",
        "book obj:read",
        "learn advcl:read",
    ),
    "leave next week": (
        "leave/VERB/0/root next/ADJ/3/amod week/NOUN/1/obl:tmod",
        "leave/VERB/0/ROOT next/ADJ/3/amod week/NOUN/1/npadvmod",
        "week amod:next",
        "leave npmod:week",
    ),
    "dogs are happy with bones": (
        "dog/NOUN/3/nsubj be/AUX/3/cop happy/ADJ/0/root with/ADP/5/case bone/NOUN/3/obl",
        "dog/NOUN/2/nsubj be/AUX/0/ROOT happy/ADJ/2/acomp with/ADP/3/prep bone/NOUN/4/pobj",
        "",
        "dog pred:happy, bone obl_with:happy",
    ),
    "dogs are pets and owls are birds": (
        "dog/NOUN/3/nsubj be/AUX/3/cop pet/NOUN/0/root owl/NOUN/6/nsubj be/AUX/6/cop bird/NOUN/3/conj",
        "dog/NOUN/2/nsubj be/VERB/0/ROOT pet/NOUN/2/attr owl/NOUN/5/nsubj be/AUX/2/conj bird/NOUN/5/attr",
        "",
        "dog pred:pet, owl pred:bird, pet parataxis:bird",
    ),
    "dogs are in gardens": (
        "dog/NOUN/4/nsubj be/AUX/4/cop in/ADP/4/case garden/NOUN/0/root",
        "dog/NOUN/2/nsubj be/AUX/0/ROOT in/ADP/2/prep garden/NOUN/3/pobj",
        "",
        "dog pred_in:garden",
    ),
    "there are dogs in gardens": (
        "there/PRON/2/expl be/VERB/0/root dog/NOUN/2/nsubj in/ADP/5/case garden/NOUN/2/obl",
        "there/PRON/2/expl be/VERB/0/ROOT dog/NOUN/2/attr in/ADP/2/prep garden/NOUN/4/pobj",
        "",
        "",
    ),
    "dogs that bark seem angry": (
        "dog/NOUN/4/nsubj that/PRON/3/nsubj bark/VERB/1/acl:relcl seem/VERB/0/root angry/ADJ/4/xcomp",
        "dog/NOUN/4/nsubj that/PRON/3/nsubj bark/VERB/1/relcl seem/VERB/0/ROOT angry/ADJ/4/acomp",
        "dog subj:seem",
        "dog relcl:bark, angry xcomp:seem",
    ),
}
UD, CLEARNLP = 0, 1
TREEBANKS = ["UD_English-EWT", "UD_Dutch-Alpino", "UD_Dutch-LassySmall"]


def listed(*texts):
    return sorted(entry for text in texts for entry in text.split(", ") if entry)


def with_inverses(entries):
    parts = (re.fullmatch(r"(\S+) (\S+):(.+)", entry).groups() for entry in entries)
    return sorted(entries + [f"{b} {name}-inv:{a}" for a, name, b in parts if name not in ("conj", "appos")])


@pytest.mark.parametrize("scheme", [UD, CLEARNLP])
@pytest.mark.parametrize("sentence", SENTENCES)
def test_both_schemes_give_the_worked_contexts(conllu, contexts_of, sentence, scheme):
    text, (peirsman, more) = conllu(SENTENCES[sentence][scheme]), SENTENCES[sentence][2:]
    assert contexts_of(text, "peirsman") == listed(peirsman)
    assert contexts_of(text, "all") == with_inverses(listed(peirsman, more))


def test_sentences_do_not_affect_each_other(conllu, contexts_of):
    text = conllu(*(row[scheme] for row in SENTENCES.values() for scheme in (UD, CLEARNLP)))
    assert contexts_of(text, "peirsman") == listed(*(row[2] for row in SENTENCES.values() for _ in range(2)))


def test_a_complement_is_kept_apart_where_the_label_says_so(conllu, contexts_of):
    text = conllu(
        "wacht=wachten/VERB/0/root op/ADP/3/case bus/NOUN/1/obl:arg op/ADP/5/case straat/NOUN/1/obl"
    )
    assert contexts_of(text, "peirsman") == ["bus arg_op:wachten", "straat obl_op:wachten"]


@pytest.mark.parametrize("lemma", ["op_stappen", "opstappen"])
def test_a_particle_that_is_in_the_lemma_is_not_added_again(conllu, contexts_of, lemma):
    text = conllu(f"man/NOUN/2/nsubj stapt={lemma}/VERB/0/root op/ADP/2/compound:prt")
    assert contexts_of(text, "subj") == [f"man subj:{lemma}"]


def test_the_subject_of_a_copula_is_not_that_of_the_clause(conllu, contexts_of):
    text = conllu("trouble/NOUN/4/nsubj:outer be/AUX/4/cop dog/NOUN/4/nsubj bark/VERB/0/root")
    assert contexts_of(text, "peirsman") == ["dog subj:bark"]


def test_a_relation_never_holds_a_colon(conllu, contexts_of):
    text = conllu("odds/NOUN/0/root :/ADP/3/case ten/NOUN/1/nmod")
    assert contexts_of(text, "nmod") == ["odds nmod__:ten"]


@pytest.mark.parametrize(
    ("relations", "expected"),
    [
        ("obj", "meat obj:eat"),
        ("Subject, object", "dog subj:eat, meat obj:eat"),
        (["obj-inv", "amod"], "eat obj-inv:meat, meat amod:raw"),
        ("peirsman,advmod", "dog subj:eat, meat obj:eat, meat amod:raw, eat advmod:fast"),
    ],
)
def test_subsets(conllu, contexts_of, relations, expected):
    text = conllu("dog/NOUN/2/nsubj eat/VERB/0/root raw/ADJ/4/amod meat/NOUN/2/obj fast/ADV/2/advmod")
    assert contexts_of(text, relations) == listed(expected)
    chosen = RelationSet.named(relations)
    assert RelationSet.named(str(chosen)) == chosen


@pytest.mark.parametrize(
    ("relations", "message"), [("subj,objekt", "'objekt'.*peirsman"), (" ", "empty"), (3, "'3'")]
)
def test_unknown_relations_are_refused(relations, message):
    with pytest.raises(WordkinError, match=message):
        RelationSet.named(relations)


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("Hund/NOUN/2/sb bellt/VERB/0/ROOT", "line 1: 'Hund' has the relation 'sb'.*neither"),
        ("dog/NOUN/_/_ barks/VERB/_/_", "line 1: 'dog' has no head.*--parser"),
        ("dog/NOUN/2/nsubj barks/VBZ/0/root", "line 2: 'barks' has no universal part of speech"),
        ("a/NOUN/0/root" + " b/NOUN/1/conj" * 1000, "line 1: .* more than 1,000 words"),
    ],
    ids=["scheme", "unparsed", "tags", "list"],
)
def test_what_cannot_give_syntax_is_refused(conllu, contexts_of, sentence, message):
    with pytest.raises(WordkinError, match=f"a.conllu, {message}"):
        contexts_of(conllu(sentence), "all")


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(2, 10)))))
    heads = {word: draw(st.sampled_from(order[:i] or [0])) for i, word in enumerate(order)}
    labels = st.sampled_from(LABELS) | st.sampled_from(["prep", "pobj", "pcomp", "conj", "attr"])
    tags, lemmas = st.sampled_from(["NOUN", "VERB", "ADP", "AUX"]), st.sampled_from(["be", "such", "x"])
    return " ".join(f"{draw(lemmas)}/{draw(tags)}/{heads[word]}/{draw(labels)}" for word in sorted(heads))


@given(st.lists(trees(), min_size=2, max_size=6))
def test_any_tree_gives_the_same_contexts_alone_and_among_others(conllu, contexts_of, sentences):
    alone = [entry for sentence in sentences for entry in contexts_of(conllu(sentence), "all")]
    assert contexts_of(conllu(*sentences), "all") == sorted(alone)


def by_the_table(text):
    """Peirsman's relations read word by word, as (noun, relation without its preposition)."""
    plain = {"nsubj": "subj", "obl:agent": "subj", "obj": "obj", "nsubj:pass": "obj"}
    for sentence in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n") if re.match(r"\d+\t", line)]
        nouns = {r[0]: r[2] if r[2] != "_" else r[1] for r in rows if r[3] in ("NOUN", "PROPN")}
        nouns = {
            r[0]: nouns[r[0]] for r in rows if r[0] in nouns and r[7] not in ("fixed", "case", "compound:prt")
        }
        verbs = {r[0] for r in rows if r[3] == "VERB" and r[2] != "be" and r[7] not in ("fixed", "case")}
        cased = {r[6] for r in rows if r[7] == "case" and not (r[3] == "PART" and int(r[0]) > int(r[6]))}
        copular, outer = ({r[6] for r in rows if r[7] == label} for label in ("cop", "nsubj:outer"))
        lists = {r[0]: {r[0]} for r in rows}
        for word, _, _, tag, _, _, head, label, _, _ in rows:
            if word in nouns and head in verbs:
                if label in plain and not (label == "nsubj" and head in copular - outer):
                    yield nouns[word], plain[label]
                elif word in cased and label in ("obl", "obl:arg", "obl:unmarked", "nmod"):
                    yield nouns[word], "arg" if label == "obl:arg" else "obl"
            if head in nouns and label == "amod" and tag == "ADJ":
                yield nouns[head], "amod"
            if head in nouns and word in nouns and label == "nmod" and word in cased:
                yield nouns[head], "nmod"
            if head in nouns and word in nouns and label == "appos":
                yield from ((nouns[head], "appos"), (nouns[word], "appos"))
            if label == "conj" and not (word in nouns and word in copular):
                together = lists[word] | lists[head]
                lists.update(dict.fromkeys(together, together))
        for members in {frozenset(members) for members in lists.values()}:
            yield from ((nouns[a], "conj") for a, _ in permutations(members & nouns.keys(), 2))


@pytest.mark.parametrize("treebank", TREEBANKS)
def test_treebanks_agree_with_a_plain_reading_of_the_table(shared_data, contexts_of, treebank):
    files = sorted((shared_data / "treebanks" / treebank).glob("*-[dt]e*.conllu.gz"))
    text = "".join(gzip.decompress(file.read_bytes()).decode() for file in files)
    found = Counter(re.match(r"(.+?) ([a-z]+)(?:_\S*?)?:", e).groups() for e in contexts_of(text, "peirsman"))
    expected = Counter(by_the_table(text))
    assert (found - expected, expected - found) == ({}, {})
    assert len(contexts_of(text, "all")) > 2 * found.total() > 5000
