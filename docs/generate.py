"""Writes what is derived from the code: parts of the manual, and the options' types for editors.

`make docs` runs it, and a test checks the result.
"""

import inspect
import re
import typing
from pathlib import Path

import wordkin as wk
from wordkin import settings
from wordkin.options import Options, declared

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


def option(name, annotation, default):
    kind, info = (
        typing.get_args(annotation)[:2] if hasattr(annotation, "__metadata__") else (annotation, None)
    )
    metavar, text = getattr(info, "metavar", None), getattr(info, "help", None) or ""
    if info is None or type(info).__name__ == "ArgumentInfo":
        return {"name": f"`{metavar or name.upper()}`", "meaning": text, "usage": metavar or name.upper()}
    flags = [flag for flag in (info.default, *(info.param_decls or ())) if isinstance(flag, str)]
    flags = ", ".join(flags or ["--" + name.replace("_", "-")])
    value = "" if bool in (kind, *typing.get_args(kind)) else f" {metavar or name.upper()}"
    required = default is inspect.Parameter.empty
    text += f" Default: {default}." if default and not required else ""
    return {
        "name": f"`{flags}{value}`",
        "meaning": text,
        "usage": f"{flags.split(', ')[-1]}{value}" * required,
    }


# The options that many commands and functions share are listed once, under these headings.
SHARED = {
    "Scorer options": settings.ScorerOptions,
    "Scoring options": settings.ScoringOptions,
    "Word filters": settings.WordFilters,
    "Pair filters": settings.PairFilters,
}


def option_rows(options):
    return [
        {
            "name": f"`{about.flag} {about.placeholder}`".replace(" `", "`"),
            "meaning": about.meaning,
            "usage": "",
        }
        for about in options
    ]


def shared_in(groups):
    return [
        heading for heading, shared in SHARED.items() if any(issubclass(group, shared) for group in groups)
    ]


def links(headings, page=""):
    return ", ".join(
        f"[{heading.lower()}]({page}#{heading.lower().replace(' ', '-')})" for heading in headings
    )


def command_section(name, function):
    from wordkin.cli.commands import groups_of

    groups = groups_of(function)
    own = {n: p for n, p in inspect.signature(function).parameters.items() if n not in groups}
    headings = shared_in(groups.values())
    listed = {*own, *(option for heading in headings for option in declared(SHARED[heading]))}
    further = {
        n: about for group in groups.values() for n, about in declared(group).items() if n not in listed
    }
    rows = [option(p.name, p.annotation, p.default) for p in own.values()] + option_rows(further.values())
    usage = " ".join([f"wordkin {name}", *(row["usage"] for row in rows if row["usage"])])
    text = inspect.getdoc(function) + (f"\n\nIt also takes the {links(headings)}." if headings else "")
    options = table([row for row in rows if row["meaning"] or not row["usage"]], ("name", "meaning"))
    return f"## wordkin {name}\n\n`{usage}`\n\n{text}\n\n{options}"


def commands():
    from wordkin.cli.main import COMMANDS

    shared = (
        f"## {heading}\n\n{table(option_rows(declared(group).values()), ('name', 'meaning'))}"
        for heading, group in SHARED.items()
    )
    return "\n\n".join([*shared, *(command_section(name, COMMANDS[name]) for name in sorted(COMMANDS))])


def entry(name, thing):
    """A heading with the signature, and the docstring. Shared options are links, and the rest are in the signature."""
    if not callable(thing):
        return f"`{name}`: {' '.join((inspect.getdoc(thing) or '').split())}".removesuffix(": ")
    from wordkin.options import group_of

    plain = inspect.unwrap(thing)
    own = inspect.signature(plain).parameters
    groups = [group_of(list(own.values())[-1].annotation)] if hasattr(thing, "__signature__") else []
    headings = shared_in(groups)
    hidden = {option for heading in headings for option in declared(SHARED[heading])} - own.keys() | {"self"}
    parameters = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(thing).parameters.values()
        if p.name not in hidden
    ]
    if headings:
        parameters = [p.replace(name="options") if p.kind is p.VAR_KEYWORD else p for p in parameters]
    text = " ".join((inspect.getdoc(plain) or "").split())
    text += f" It takes the {links(headings, 'commands.md')}." if headings else ""
    return f"`{name}{inspect.Signature(parameters)}`\\\n{text}".removesuffix("\\\n")


def api():
    things = {name: getattr(wk, name) for name in sorted(wk.__all__, key=str.lower)}
    sections = ["## Functions", *(entry(f"wk.{n}", f) for n, f in things.items() if not inspect.isclass(f))]
    for name, cls in ((name, cls) for name, cls in things.items() if inspect.isclass(cls)):
        own = [
            n
            for n in vars(cls)
            if n[0] != "_"
            and not (cls is not wk.Scorer and issubclass(cls, wk.Scorer) and hasattr(wk.Scorer, n))
        ]
        members = [
            entry(n, m) for n in own if inspect.isroutine(m := getattr(cls, n)) or isinstance(m, property)
        ]
        sections += filter(None, [f"## wk.{name}", inspect.getdoc(cls), *members])
    return "\n\n".join(sections)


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
