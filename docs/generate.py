"""Writes what is derived from the code: parts of the manual, and the options' types for editors.

`make docs` runs it, and a test checks the result.
"""

import inspect
import re
import typing
from collections import Counter, defaultdict
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import wordkin as wk
from wordkin import settings
from wordkin.cli.commands import JOBS, groups_of
from wordkin.cli.main import COMMANDS
from wordkin.cli.parameters import own_parameter
from wordkin.options import Options, declared, group_of

DOCS = Path(__file__).parent


def table(rows, columns):
    def line(cells):
        return "| " + " | ".join(str(cell or "").replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(
        [line(columns), line(["---"] * len(columns)), *(line(map(row.get, columns)) for row in rows)]
    )


def measures():
    from wordkin.scorers.measure_tables import list_measures

    rows = [row | {"measure": f"`{row['measure']}`"} for row in list_measures() if row["takes"] != "wordnet"]
    facts = ("measure", "kind", "range", "symmetric", "compositional", "weighting", "takes", "parameters")
    return f"{table(rows, ('measure', 'equation', 'source', 'when'))}\n\n{table(rows, facts)}"


def weightings():
    from wordkin.scorers.measure_tables import list_weightings

    rows = [row | {"weighting": f"`{row['weighting']}`"} for row in list_weightings()]
    return table(rows, ("weighting", "definition", "parameters"))


# What the two references have in common


@dataclass(frozen=True)
class Row:
    """An option, as a reference lists it."""

    name: str
    value: str  # its type in Python, or what stands for its value on the command line
    meaning: str


SCORING = declared(settings.ScoringOptions)
# Signatures spell these out. The other scoring options would hide what is a call's own.
USUAL_SCORING = ("measure", "weighting", "pos", "threads")


def takes_scoring(groups):
    return any(issubclass(group, settings.ScoringOptions) for group in groups)


def anchor(title):
    return "#" + re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def wrapped(opening, items, separator):
    """Lines of at most 110 characters, broken between items."""
    lines = [opening]
    for item in items:
        if len(lines[-1]) + len(item) + len(separator) > 110:
            lines.append("    ")
        lines[-1] += item + separator
    return "\n".join(line.rstrip() for line in lines)


class Glossary:
    """Gives each option's meaning once: under the one call that takes it, or else in a table for all."""

    def __init__(self, rows_by_call, scoring, layout):
        self.scoring, self.layout, self.takers = scoring, layout, defaultdict(list)
        for call, rows in rows_by_call.items():
            for row in rows:
                self.takers[row].append(call)

    def own(self, call):
        return self.layout(
            [row for row, calls in self.takers.items() if calls == [call] and row not in self.scoring]
        )

    def sections(self):
        shared = [row for row, calls in self.takers.items() if len(calls) > 1 and row not in self.scoring]
        meanings = Counter(row.name for row in [*shared, *self.scoring])

        def told_apart(row):
            calls = ", ".join(f"`{call}`" for call in self.takers[row])
            return replace(row, meaning=f"In {calls}: {row.meaning}") if meanings[row.name] > 1 else row

        shared = sorted(map(told_apart, shared), key=lambda row: row.name.lstrip("-"))
        return ["## Scoring options", self.layout(self.scoring), "## Shared options", self.layout(shared)]


def reference(jobs, glossary):
    """An index, and a section for each job. `jobs` has the text under each of a job's headings."""
    index = [
        {
            "job": f"[{job}]({anchor(job)})",
            "names": ", ".join(
                f"[`{re.sub(r'^(wk.|wordkin )', '', name)}`]({anchor(name)})" for name in texts
            ),
        }
        for job, texts in jobs.items()
    ]
    parts = [table(index, ("job", "names"))]
    for job, texts in jobs.items():
        parts += [f"## {job}", *(f"### {name}\n\n{text}" for name, text in texts.items())]
    return paragraphs(*parts, *glossary.sections())


def paragraphs(*parts):
    return "\n\n".join(filter(None, parts))


# The commands


def flag_row(about):
    return Row(about.flag, about.placeholder, about.meaning)


def flag_table(rows):
    cells = [{"option": f"`{f'{row.name} {row.value}'.strip()}`", "meaning": row.meaning} for row in rows]
    return table(cells, ("option", "meaning")) if rows else ""


def command_parameter(parameter):
    """A parameter that a command declares itself: its row, and how the usage shows it."""
    made = own_parameter(parameter)
    if made.param_type_name == "argument":
        return Row(made.metavar.strip("[]"), "", made.help or ""), made.metavar
    flags = ["/".join([*made.opts, *made.secondary_opts])] if made.secondary_opts else made.opts
    value = "" if made.is_flag else made.metavar or parameter.name.upper()
    usage = f"{flags[-1]} {value}".strip()
    return Row(", ".join(flags), value, made.help), usage if made.required else f"[{usage}]"


def command_options(function):
    """The rows of a command's options, and the items of its usage."""
    groups = groups_of(function)
    own = {n: p for n, p in inspect.signature(function).parameters.items() if n not in groups}
    further = {n: about for group in groups.values() for n, about in declared(group).items() if n not in own}
    scoring = takes_scoring(groups.values())
    rows = [
        flag_row(about)
        for n, about in further.items()
        if not scoring or n in USUAL_SCORING or n not in SCORING
    ]
    listed = [
        *map(command_parameter, own.values()),
        *((row, f"[{row.name} {row.value}".strip() + "]") for row in rows),
    ]
    usage = sorted((item for _, item in listed), key=lambda item: item.startswith("[-"))
    return [row for row, _ in listed if row.meaning], usage + (["[SCORING OPTIONS]"] if scoring else [])


def commands():
    options = {name: command_options(function) for name, function in COMMANDS.items()}
    scoring = [flag_row(about) for about in SCORING.values()]
    glossary = Glossary({name: rows for name, (rows, _) in options.items()}, scoring, flag_table)

    def text(name):
        usage = wrapped(f"wordkin {name} ", options[name][1], " ")
        return paragraphs(f"```text\n{usage}\n```", inspect.getdoc(COMMANDS[name]), glossary.own(name))

    def members(families):
        return [name for family in families.split() for name in COMMANDS if name.split()[0] == family]

    jobs = {job: {f"wordkin {name}": text(name) for name in members(names)} for job, names in JOBS.items()}
    return reference(jobs, glossary)


# The Python API

API_JOBS = {  # every public name, and the methods that take options
    "Make a model": "build build_many load merge import_counts parse",
    "Score words and find neighbours": "Scorer Scorer.most_similar Scorer.score Scorer.score_pairs Scorer.explain "
    "Scorer.matrix Scorer.distances Scorer.thesaurus Scorer.thesaurus_parts filtered_thesaurus Scorer.using Query",
    "Kinds of scorer": "Space WordNet Hybrid Hybrid.fit Concepts Vectors",
    "Synonyms, senses and classes": "Space.synonyms entries Space.explain Space.relations Relations "
    "senses facet clusters neighborhood",
    "See a word in the corpus": "sketch examples lines Space.collocates Space.anti_collocations",
    "Review, search rules and files": "Review propose rules import_synonyms export save_entries save_table",
    "Compare corpora and periods": "keywords compare trends",
    "Evaluate and study": "evaluate read_rated_pairs list_data get_data study_contexts study_measures",
    "Add a measure": "list_measures register_measure register_weighting sum_union sum_shared sum_own named",
    "Errors and progress": "WordkinError UnknownWordError show_progress",
    "Results": "Table Thesaurus Explanation Reasons Rule",
}
# Members that only wordkin's own packages call.
PLUMBING = {
    "Scorer": "require_space tagged form why_unknown unknown query files array_index",
    "Space": "reading",
    "Concepts": "rows_of_senses senses",
    "Relations": "files",
    "Review": "pair words writable",
    "Thesaurus": "get resolve",
    "Senses": "voting check_word",
    "SenseGroup": "columns",
    "Neighborhood": "query",
}
# To name one of these, even at its default, is to ask for a kind of model or protocol. So a signature shows None.
CHOOSING = [
    about
    for group in (settings.ContextSettings, settings.Reduction, settings.ProtocolOptions)
    for about in declared(group).values()
]
MADE_BY_USERS = ("Hybrid", "Concepts", "Review")


def short_type(annotation):
    """As a reader would write it: `ndarray` and `Path`, not `numpy.ndarray` and `os.PathLike[str]`."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"ForwardRef\('(.*?)'\)", r"\1", text).replace("os.PathLike[str]", "Path")
    return " | ".join(dict.fromkeys(re.sub(r"\b(\w+\.)+(?=\w)", "", text).split(" | ")))


def keyword_row(about):
    meaning = re.sub(r"--([a-z-]+)", lambda match: f"`{match[1].replace('-', '_')}`", about.help)
    meaning = meaning.removesuffix(" May be repeated.")
    meaning += f" One of: {', '.join(about.choices)}." if about.choices else ""
    if about in CHOOSING and about.default is not None and about.kind is not bool:
        meaning += f" Default, where it applies: {about.default}."
    return Row(about.name, short_type(about.annotation.removesuffix(" | None")), meaning)


def keyword_table(rows):
    cells = [{"option": f"`{row.name}`", "type": f"`{row.value}`", "meaning": row.meaning} for row in rows]
    return table(cells, ("option", "type", "meaning")) if rows else ""


def group_behind(function):
    """The group that `with_options` has put into a function's signature, if any."""
    if "__signature__" not in vars(getattr(function, "__func__", function)):
        return None
    *_, rest = inspect.signature(inspect.unwrap(function)).parameters.values()
    return group_of(rest.annotation)


def call_options(function):
    """The rows of a call's declared options, and the items of its signature, with the defaults that apply."""
    group = group_behind(function)
    options, scoring = (declared(group), takes_scoring([group])) if group else ({}, False)
    own = inspect.signature(inspect.unwrap(function)).parameters
    rows, items = [], []
    for name, parameter in inspect.signature(function).parameters.items():
        added = name in options and name not in own
        if name == "self" or (added and scoring and name in SCORING and name not in USUAL_SCORING):
            continue
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in items:
            items.append("*")
        if added:
            rows.append(keyword_row(options[name]))
        if added and options[name].default != () and options[name] not in CHOOSING:
            parameter = parameter.replace(default=options[name].default)
        if parameter.kind is parameter.VAR_KEYWORD and scoring:
            parameter = parameter.replace(name="scoring")
        items.append(str(parameter.replace(annotation=parameter.empty)).replace("'", '"'))
    return rows, items


def signature(name, function, items):
    result = inspect.signature(function).return_annotation
    telling = result not in (None, "None", typing.Any) and not re.search(r"Callable|\[None]", str(result))
    ending = f") -> {short_type(result)}" if telling else ")"
    line = f"{name}({', '.join(items)}{ending}"
    return line if len(line) <= 110 else f"{name}(\n{wrapped('    ', items, ', ')}\n{ending}"


def member_table(cls):
    """A class's fields, properties and plain methods. Those that take options have headings of their own."""
    hidden = PLUMBING.get(cls.__name__, "").split()
    if cls is not wk.Scorer and issubclass(cls, wk.Scorer):
        hidden += dir(wk.Scorer)
    rows = []
    for name in vars(cls):
        member = getattr(cls, name, None)
        if name[0] == "_" or name in hidden:
            continue
        if isinstance(member, property | cached_property):
            shown = name
        elif inspect.isroutine(member) and not group_behind(member):
            shown = f"{name}({', '.join(call_options(member)[1])})"
            shown = f"wk.{cls.__name__}.{shown}" if inspect.ismethod(member) else shown
        else:
            continue
        rows.append({"member": f"`{shown}`", "meaning": " ".join((inspect.getdoc(member) or "").split())})
    named = [
        f"`{field.name}`"
        for field in (fields(cls) if is_dataclass(cls) else ())
        if field.name not in hidden and field.name[0] != "_"
    ]
    named += [row["member"] for row in rows if not row["meaning"]]
    rows = [row for row in rows if row["meaning"]]
    return paragraphs(named and f"It has {', '.join(named)}.", rows and table(rows, ("member", "meaning")))


def short(name):
    """`space.synonyms` for a method, since it is called on an object."""
    return name[0].lower() + name[1:] if "." in name else name


def heading(name):
    return short(name) if "." in name else f"wk.{name}"


def result_classes(functions):
    """The classes that these return but `wk` does not name, each followed by that of its items if it is a list."""
    for function in functions:
        result = inspect.signature(function).return_annotation
        items = [item for base in getattr(result, "__orig_bases__", ()) for item in typing.get_args(base)]
        for cls in filter(inspect.isclass, [result, *items]):
            if cls.__module__.startswith("wordkin.") and cls.__name__ not in wk.__all__:
                yield cls


def api():
    things = {name: attrgetter(name)(wk) for names in API_JOBS.values() for name in names.split()}
    with_options = {
        f"{name}.{member}"
        for name, cls in things.items()
        if inspect.isclass(cls)
        for member, method in vars(cls).items()
        if inspect.isfunction(method) and member[0] != "_" and group_behind(method)
    }
    if missing := {*wk.__all__, *with_options} - things.keys():
        raise SystemExit(f"Add {', '.join(sorted(missing))} to API_JOBS in docs/generate.py.")
    options = {name: call_options(thing) for name, thing in things.items() if not inspect.isclass(thing)}
    options["build_many"] = [], ["corpus", "models", "*", "texts=None", "**shared"]  # those of `build`
    scoring = [keyword_row(about) for about in SCORING.values()]
    glossary = Glossary({short(name): rows for name, (rows, _) in options.items()}, scoring, keyword_table)

    def text(name):
        thing = things[name]
        if not inspect.isclass(thing):
            code = f"```py\n{signature(heading(name), thing, options[name][1])}\n```"
            return paragraphs(code, inspect.getdoc(inspect.unwrap(thing)), glossary.own(short(name)))
        items = call_options(thing.__init__)[1] if name in MADE_BY_USERS else None
        code = items and f"```py\n{signature(heading(name), thing.__init__, items)}\n```"
        # A query's methods are the scorer's.
        return paragraphs(code, inspect.getdoc(thing), thing is not wk.Query and member_table(thing))

    jobs = {job: {heading(name): text(name) for name in names.split()} for job, names in API_JOBS.items()}
    for cls in result_classes(things[name] for name in options):
        about = cls.__doc__ and not cls.__doc__.startswith(f"{cls.__name__}(")  # a dataclass makes one up
        jobs["Results"][cls.__name__] = paragraphs(about and inspect.getdoc(cls), member_table(cls))
    return reference(jobs, glossary)


# The options' types


def keywords():
    """`wordkin/kwargs.py`: each group of `settings.py` as a TypedDict, which is what an editor understands."""
    classes = []
    for name, group in Options.groups.items():
        if group.__module__ != settings.__name__:
            continue
        bases = [base for base in group.__bases__ if base is not Options]
        inherited = {option for base in bases for option in declared(base)}
        own = [
            f"    {n}: {quoted(about.annotation)}"
            for n, about in declared(group).items()
            if n not in inherited
        ]
        parents = f"{', '.join(base.__name__ for base in bases) or 'TypedDict'}, total=False"
        heading = f"class {name}({parents}):" if len(parents) < 80 else f"class {name}(\n    {parents}\n):"
        classes.append("\n".join([heading, *(own or ["    pass"])]))
    opening = (
        '"""The options of `settings.py`, as types for editors and mypy. `make docs` writes this file."""\n\n'
        "import os\nfrom collections.abc import Iterable, Mapping\nfrom typing import TYPE_CHECKING, TypedDict\n\n"
        "if TYPE_CHECKING:\n    from wordkin.review.review import Review\n"
        "    from wordkin.scorers.network import WordNet"
    )
    return "\n\n\n".join([opening, *classes]) + "\n"


def quoted(annotation):
    return f'"{annotation}"' if "Review" in annotation or "WordNet" in annotation else annotation


def regenerated(page):
    """The page's text, with each part between `<!-- NAME -->` and `<!-- end -->` written afresh."""
    parts = {part.__name__: part for part in (measures, weightings, commands, api)}
    pattern = rf"(?s)<!-- ({'|'.join(parts)}) -->.*?<!-- end -->"
    return re.sub(
        pattern, lambda m: f"<!-- {m[1]} -->\n{parts[m[1]]()}\n<!-- end -->", page.read_text(encoding="utf-8")
    )


if __name__ == "__main__":
    Path(settings.__file__).with_name("kwargs.py").write_text(keywords(), encoding="utf-8", newline="\n")
    for page in DOCS.glob("*.md"):
        if (text := regenerated(page)) != page.read_text(encoding="utf-8"):
            page.write_text(text, encoding="utf-8")
