"""How a function becomes a command. Its options come from `settings.py`, as those of the Python API do.

A parameter that is annotated with a group of options receives that group. `**options` receives those of its group
that the user gave, as keywords for the Python API.
"""

import inspect
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from wordkin.errors import WordkinError
from wordkin.options import Option, Options, declared, given, group_of
from wordkin.settings import ScorerOptions

if TYPE_CHECKING:
    from wordkin.scorers.scorer import Scorer

Command = Callable[..., None]

COMMANDS: dict[str, Command] = {}  # such as `build` or `review list`
FAMILIES = {
    "review": "Accept and reject neighbours, in a file that outlives the model.",
    "data": "List and download gold sets and wordnets.",
    "study": "Run a paper's experiments on your corpus.",
    "cache": "See or clear what wordkin keeps in your cache folder.",
}
JOBS = {  # the headings of `wordkin --help`, each with its commands and families
    "Make a model": "demo build info merge import parse",
    "Look up a word": "synonyms entry similar senses explain score serve",
    "See a word in the corpus": "sketch examples lines collocates",
    "Write a thesaurus or search rules": "thesaurus clusters rules review export",
    "Compare corpora and periods": "keywords compare trends",
    "Measure and study": "evaluate measures fit study",
    "Downloads and the cache": "data cache",
}

Model = Annotated[str, typer.Argument(metavar="MODEL")]
AnyModel = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model, a word2vec file or wordnet:PATH_OR_ID.")
]
Corpus = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="Files, folders, URLs, or - for a pipe.")
]
Word = Annotated[str, typer.Argument(metavar="WORD", help="Quote a term that has a space.")]
Words = Annotated[list[str], typer.Argument(metavar="WORD...", help="Quote a term that has a space.")]
OutputFile = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
OutputModel = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The folder to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier output.")]


def opened(model: str, options: ScorerOptions) -> "Scorer":
    from wordkin.scorers.opening import open_scorer

    return open_scorer(model, options)


def command(name: str) -> Callable[[Command], Command]:
    def register(function: Command) -> Command:
        COMMANDS[name] = function
        return function

    return register


def groups_of(function: Command) -> dict[str, type[Options]]:
    """The groups of options that a command takes, by the name of its parameter."""
    groups = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            groups[name] = group_of(parameter.annotation)
        elif parameter.annotation in Options.groups.values():
            groups[name] = parameter.annotation
    return groups


def with_flags(function: Command) -> Command:
    """The command as Typer takes it: with a parameter for each option of its groups."""
    signature, groups = inspect.signature(function), groups_of(function)
    own = [parameter for name, parameter in signature.parameters.items() if name not in groups]
    options = {name: about for group in groups.values() for name, about in declared(group).items()}
    added = [about for name, about in options.items() if name not in {parameter.name for parameter in own}]

    def run(**arguments: Any) -> None:
        typed = given({about.name: arguments.pop(about.name) for about in added})
        for name, group in groups.items():
            if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                arguments |= {option: value for option, value in typed.items() if option in declared(group)}
            else:
                arguments[name] = group.pick({option: typed.get(option) for option in declared(group)})
        function(**arguments)

    parameters = [*own, *map(_parameter, added)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(about: Option) -> inspect.Parameter:
    assert about.kind
    kind = bool if about.kind is bool else list[str] | None if about.kind is list else about.kind | None
    extra: dict[str, Any] = {"readable": False} if about.kind is Path else {}  # its reader says what is wrong
    info = typer.Option(
        about.flag, metavar=about.placeholder or None, help=about.meaning, show_default=False, **extra
    )
    default = False if about.kind is bool else None
    return inspect.Parameter(
        about.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )


class ByJob(TyperGroup):
    """Lists its commands under the headings of `JOBS`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].short_help) for name in names.split()]
                )


class Strict(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would silently keep the last.

    An option shown as `FILE...` takes all the arguments after it, as a shell makes them of `--gold *.tsv`.
    """

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """As the manual writes them, where Typer would write `{MODEL} [[WORD...]]...`."""
        names = {
            param.metavar or param.name.upper(): param.required
            for param in self.params
            if param.param_type_name == "argument" and param.name
        }
        return ["[OPTIONS]", *(name if needed else f"[{name.strip('[]')}]" for name, needed in names.items())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Without the Python types that Typer would show, as in `WORD... <list[str]>` and `-k <int>`."""
        for kind in "argument", "option":
            records = [
                param.get_help_record(ctx) for param in self.get_params(ctx) if param.param_type_name == kind
            ]
            rows = [
                (name.partition(" <")[0].upper() if kind == "argument" else name.replace("<int>", "N"), text)
                for name, text in filter(None, records)
            ]
            if rows:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl(rows)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        greedy = {
            flag
            for param in self.params
            if param.multiple and param.metavar == "FILE..."
            for flag in param.opts
        }
        spelled: list[str] = []
        for argument in args:
            before = [*spelled[-2:-1], *(last.partition("=")[0] for last in spelled[-1:] if "=" in last)]
            if not argument.startswith("-"):
                spelled += greedy.intersection(before)
            spelled.append(argument)
        _, _, seen = self.make_parser(ctx).parse_args(list(spelled))
        for param, times in Counter(seen).items():
            if times > 1 and not param.multiple and not getattr(param, "is_flag", False):
                raise WordkinError(
                    f"{max(param.opts, key=len)} takes one value, and was given {times}. Give it once."
                )
        return super().parse_args(ctx, spelled)
