"""Writes the parts of the manual that come from the code. `make docs` runs it, and a test checks the result."""

import inspect
import re
import typing
from pathlib import Path

import wordkin as wk
from wordkin.cli.main import app
from wordkin.cli.options import ScoringOptions
from wordkin.scorers.measure_tables import list_measures, list_weightings

DOCS = Path(__file__).parent


def table(rows, columns):
    def line(cells):
        return "| " + " | ".join(str(cell or "").replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(
        [line(columns), line(["---"] * len(columns)), *(line(map(row.get, columns)) for row in rows)]
    )


def measures():
    rows = [row | {"measure": f"`{row['measure']}`"} for row in list_measures() if row["takes"] != "wordnet"]
    facts = ("measure", "kind", "range", "symmetric", "compositional", "weighting", "takes", "parameters")
    return f"{table(rows, ('measure', 'equation', 'source', 'when'))}\n\n{table(rows, facts)}"


def weightings():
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


def command_sections(group, prefix):
    shared = typing.get_type_hints(ScoringOptions, include_extras=True)
    for command in sorted(group.registered_commands, key=lambda c: c.name or c.callback.__name__):
        name = f"{prefix} {command.name or command.callback.__name__.replace('_', '-')}"
        parameters = inspect.signature(command.callback).parameters.values()
        own = [p for p in parameters if shared.get(p.name) != p.annotation]
        rows = [option(p.name, p.annotation, p.default) for p in own]
        usage = " ".join([name, *(row["usage"] for row in rows if row["usage"])])
        scoring = "\n\nIt also takes the [scoring options](#scoring-options)." * (len(own) < len(parameters))
        options = table([row for row in rows if row["meaning"] or not row["usage"]], ("name", "meaning"))
        yield f"## {name}\n\n`{usage}`\n\n{inspect.getdoc(command.callback) or command.help}{scoring}\n\n{options}"
    for child in group.registered_groups:
        yield from command_sections(child.typer_instance, f"{prefix} {child.name}")


def commands():
    shared = [
        option(*item, None) for item in typing.get_type_hints(ScoringOptions, include_extras=True).items()
    ]
    return "\n\n".join(
        [f"## Scoring options\n\n{table(shared, ('name', 'meaning'))}", *command_sections(app, "wordkin")]
    )


def entry(name, thing):
    if not callable(thing):
        return f"- `{name}`: {' '.join((inspect.getdoc(thing) or '').split())}".removesuffix(": ")
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    signature = inspect.Signature([p for p in parameters if p.name != "self"])
    return f"- `{name}{signature}`: {' '.join((inspect.getdoc(thing) or '').split())}".removesuffix(": ")


def api():
    things = {name: getattr(wk, name) for name in sorted(wk.__all__, key=str.lower)}
    sections = [
        "## Functions\n\n"
        + "\n".join(entry(f"wk.{n}", f) for n, f in things.items() if not inspect.isclass(f))
    ]
    for name, cls in ((name, cls) for name, cls in things.items() if inspect.isclass(cls)):
        own = [n for n in vars(cls) if n[0] != "_" and not (cls is not wk.Scorer and hasattr(wk.Scorer, n))]
        members = [
            entry(n, m) for n in own if inspect.isroutine(m := getattr(cls, n)) or isinstance(m, property)
        ]
        sections.append("\n\n".join(filter(None, [f"## wk.{name}", inspect.getdoc(cls), "\n".join(members)])))
    return "\n\n".join(sections)


def regenerated(page):
    """The page's text, with each part between `<!-- NAME -->` and `<!-- end -->` written afresh."""
    parts = {part.__name__: part for part in (measures, weightings, commands, api)}
    pattern = rf"(?s)<!-- ({'|'.join(parts)}) -->.*?<!-- end -->"
    return re.sub(
        pattern, lambda m: f"<!-- {m[1]} -->\n{parts[m[1]]()}\n<!-- end -->", page.read_text(encoding="utf-8")
    )


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        if (text := regenerated(page)) != page.read_text(encoding="utf-8"):
            page.write_text(text, encoding="utf-8")
