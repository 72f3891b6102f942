"""How a function becomes a command. Its options come from `settings.py`, as those of the Python API do.

A parameter that is annotated with a group of options receives that group. `**options` receives those of its group
that the user gave, as keywords for the Python API.
"""

import inspect
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import click

from wordkin.cli.parameters import Argument, Option, declared_parameter, own_parameter
from wordkin.errors import WordkinError, printable
from wordkin.options import Options, declared, given, group_of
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

Model = Annotated[str, Argument(metavar="MODEL")]
AnyModel = Annotated[str, Argument(metavar="MODEL", help="A model, a word2vec file or wordnet:PATH_OR_ID.")]
Corpus = Annotated[list[str], Argument(metavar="CORPUS...", help="Files, folders, URLs, or - for a pipe.")]
Word = Annotated[str, Argument(metavar="WORD", help="Quote a term that has a space.")]
Words = Annotated[list[str], Argument(metavar="WORD...", help="Quote a term that has a space.")]
OutputFile = Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")]
OutputModel = Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")]
Force = Annotated[bool, Option("--force", help="Replace an earlier output.")]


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


def runnable(name: str, function: Command) -> click.Command:
    """The command as Click takes it: with a parameter for each option of its groups."""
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
        try:
            function(**arguments)
        except KeyboardInterrupt:
            raise click.exceptions.Exit(130) from None  # as a shell expects, where Click would give 1

    parameters: list[click.Parameter] = [*map(own_parameter, own), *map(declared_parameter, added)]
    return Strict(name, callback=run, params=parameters, help=function.__doc__)


class Family(click.Group):
    """Lists its commands in the order of their making, or under the headings of `sections`."""

    def __init__(self, sections: dict[str, str] | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self._sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, names in (self._sections or {"Commands": " ".join(self.commands)}).items():
            texts = {name: inspect.cleandoc(self.commands[name].help or "") for name in names.split()}
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), text.partition("\n\n")[0]) for name, text in texts.items()]
                )


class Strict(click.Command):
    """Refuses a second value for an option that takes one, where Click would silently keep the last.

    An option shown as `FILE...` takes all the arguments after it, as a shell makes them of `--gold *.tsv`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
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
        try:
            _, _, seen = self.make_parser(ctx).parse_args(list(spelled))
        except click.NoSuchOption as error:
            advice = "" if error.possibilities else " Put -- before a word that starts with a dash."
            raise click.UsageError(printable(error.format_message()) + advice, ctx) from None
        for param, times in Counter(seen).items():
            if times > 1 and not param.multiple and not getattr(param, "is_flag", False):
                raise WordkinError(
                    f"{max(param.opts, key=len)} takes one value, and was given {times}. Give it once."
                )
        try:
            return super().parse_args(ctx, spelled)
        except click.UsageError as error:
            raise click.UsageError(printable(error.format_message()), ctx) from None
