"""How an option is declared. `settings.py` declares them all, as fields of frozen dataclasses.

From that one declaration come an option's check, its place in `help()`, its flag on the command line, its
parameter in the web API and its row in the reference.
"""

import functools
import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import FrozenInstanceError, dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform, get_args

from wordkin.errors import WordkinError, check_choice, check_integer, check_number, near_spellings

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str = ""
    default: Any
    help: str
    kind: type | None  # bool, int, float or str; list if it may be repeated, Path if it names a file to read
    accepts: str  # its type in Python, where that is wider than `kind`. Its own group then checks it.
    metavar: str
    choices: tuple[str, ...]
    low: float
    high: float

    @property
    def flag(self) -> str:
        return flag(self.name)

    @property
    def placeholder(self) -> str:
        """What stands for its value in the help."""
        return self.metavar or ("N" if self.kind is int else "X" if self.kind is float else "")

    @property
    def annotation(self) -> str:
        assert self.kind
        return "bool" if self.kind is bool else f"{self.accepts or self.kind.__name__} | None"

    @property
    def meaning(self) -> str:
        """The help, with the choices and the default."""
        choices = f" One of: {', '.join(self.choices)}." if self.choices else ""
        return self.help + choices + about_default(self.default, self.flag)

    def check(self, value: object) -> None:
        if self.accepts or (value is None and self.default is None):
            return
        if self.choices:
            check_choice(self.name, value, self.choices)
        elif self.kind is int:
            check_integer(self.name, value, self.low, self.high)
        elif self.kind is float:
            check_number(self.name, value, self.low, self.high)
        elif self.kind is bool and type(value).__name__ != "bool":  # Python's or NumPy's
            raise WordkinError(f"{self.name} must be True or False, not {value!r}.")
        elif self.kind is str and not isinstance(value, str):
            raise WordkinError(f"{self.name} must be a string, not {value!r:.60}.")


def option(
    default: Any,
    help: str,
    metavar: str = "",
    *,
    choices: tuple[str, ...] = (),
    low: float = -math.inf,
    high: float = math.inf,
    kind: type | None = None,
    accepts: str = "",
) -> Any:
    """A field of an `Options` group. Its `kind` is the field's type, unless that is given."""
    about = Option(
        default=default,
        help=help,
        kind=kind,
        accepts=accepts,
        metavar=metavar,
        choices=choices,
        low=low,
        high=high,
    )
    return field(default=default, metadata={"option": about})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def about_default(default: object, flag: str) -> str:
    """The last sentence of an option's help, if it needs one."""
    if default is False or default in (None, ()):
        return ""
    return f" Default: {flag if default is True else default}."


def given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """None and False say that an option was not given."""
    return {name: value for name, value in keywords.items() if value is not None and value is not False}


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """A group of options: a frozen dataclass that is checked when it is made.

    Its methods are written here, once. Generating them for every group would take half of `wordkin --help`'s time.
    """

    groups: ClassVar[dict[str, type["Options"]]] = {}
    takes_parameters: ClassVar[bool] = False  # those of a measure or weighting that the user has registered
    __dataclass_fields__: ClassVar[dict[str, Any]]
    _declared: ClassVar[dict[str, Option]]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__
        Options.groups[cls.__name__] = dataclass(cls, init=False, repr=False, eq=False)
        cls._defaults = {each.name: each.default for each in fields(cls)}
        cls._declared = {
            each.name: replace(about, name=each.name, kind=about.kind or (*get_args(each.type), each.type)[0])
            for each in fields(cls)
            if (about := each.metadata.get("option"))
        }

    def __init__(self, **values: Any) -> None:
        options, defaults = self._declared, self._defaults
        for name, value in values.items():
            if name not in defaults:
                raise unknown_option(name, list(options), type(self).__name__)
            if name in options:
                options[name].check(value)
        vars(self).update(defaults | values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """Check what the declarations cannot, and `_settle` the options that can be given in several ways."""

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(name)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.keywords().items())})"

    @classmethod
    def pick(cls, keywords: Mapping[str, Any]) -> Self:
        """The group, from those of `keywords` that belong to it."""
        return cls(**{name: value for name, value in given(keywords).items() if name in declared(cls)})

    def keywords(self, group: type["Options"] | None = None) -> dict[str, Any]:
        """The options that differ from their defaults, or only those of a `group` that this one includes."""
        options = declared(group or type(self))
        return {
            name: value for name, about in options.items() if (value := vars(self)[name]) != about.default
        }

    def _settle(self, name: str, value: object) -> None:
        """Hold an option in its checked form."""
        vars(self)[name] = value


def declared(group: type[Options]) -> dict[str, Option]:
    return group._declared


def group_of(annotation: Any) -> type[Options]:
    """The group behind `**options: Unpack[kwargs.NAME]`."""
    return Options.groups[get_args(annotation)[0].__name__]


def with_options(function: Function) -> Function:
    """Put a function's `**options` into its signature and its docstring, and refuse any others."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    group = group_of(rest.annotation)
    added = [about for name, about in declared(group).items() if name not in signature.parameters]
    names = {*signature.parameters, *declared(group)} - {"self", rest.name}

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - names:
            value = keywords[name]
            if any(name in declared(other) for other in Options.groups.values()):
                harmless = not given({name: value})
            else:
                harmless = (
                    group.takes_parameters and isinstance(value, Real | None) and not isinstance(value, bool)
                )
            if not harmless:
                raise unknown_option(name, sorted(names), function.__name__)
        return function(*arguments, **keywords)

    parameters = [
        inspect.Parameter(
            about.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if about.kind is bool else None,
            annotation=about.annotation,
        )
        for about in added
    ]
    if group.takes_parameters:
        parameters.append(inspect.Parameter("parameters", inspect.Parameter.VAR_KEYWORD, annotation=float))
    listed = (_wrapped(f"{about.name}: {about.meaning}") for about in added)
    checked.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n" + textwrap.indent("\n".join(listed), "    ")
    checked.__signature__ = signature.replace(parameters=[*own, *parameters])  # type: ignore[attr-defined]
    return cast(Function, checked)


@functools.cache
def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="    ")


def unknown_option(name: str, valid: list[str], taker: str) -> WordkinError:
    # gensim's `topn` is one slip from `top`, which means something else.
    near = ["k"] if name in ("topn", "top_n", "n", "limit") and "k" in valid else near_spellings(name, valid)
    advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(valid)}."
    return WordkinError(f"Unknown option {name!r} for {taker}. {advice}")
