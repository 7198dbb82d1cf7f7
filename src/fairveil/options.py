"""Declare a command's options once, for its flags, its Python keywords and its settings file.

The options are the fields of a frozen dataclass that inherits `Options`. A field made by `option`
is all three, and its annotation is checked. Any other field is a keyword alone, taken as it is.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from inspect import signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, TypeVar, Union, get_args, get_origin

import msgspec

from fairveil.errors import FairveilError

Function = TypeVar("Function", bound=Callable[..., Any])
Count = Annotated[int, msgspec.Meta(gt=0, description="a whole number above 0")]
Rate = Annotated[float, msgspec.Meta(gt=0, lt=1e308, description="a number above 0")]

_EXPECTED = {
    str: "a string",
    Path: "a path",
    dict: "a table of strings",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
}


@dataclass(frozen=True, slots=True)
class Option:
    """``group`` is its heading in the help. Those without one are what most people need."""

    default: Any
    help: str
    flag: str | None = None
    metavar: str | None = None
    group: str | None = None
    annotation: Any = Any

    @property
    def is_repeated(self) -> bool:
        return get_origin(_without_none(self.annotation)) in (tuple, dict)

    @property
    def item(self) -> Any:
        """The annotation of one value."""
        whole = _without_none(self.annotation)
        return get_args(whole)[0] if get_origin(whole) is tuple else whole

    @property
    def plain_type(self) -> Any:
        """The class of one value, without its constraints."""
        origin, arguments = get_origin(self.item), get_args(self.item)
        if origin is Annotated:
            return arguments[0]
        return str if origin is Literal or self.item is Any else origin or self.item

    def convert(self, value: Any, name: str) -> Any:
        """Return ``value`` as annotated. One value stands for a tuple of one."""
        if self.item is Any:
            return value
        is_tuple = get_origin(_without_none(self.annotation)) is tuple
        try:
            converted = tuple(map(self._convert_item, listed(value) if is_tuple else [value]))
        except msgspec.ValidationError:
            several = ", or a list of them" if is_tuple else ""
            raise FairveilError(f"{name} must be {self._expected()}{several}.") from None
        return converted if is_tuple else converted[0]

    def _convert_item(self, value: Any) -> Any:
        # Paths, and NumPy's scalars, stand for strings, booleans and numbers.
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif hasattr(value, "dtype") and not getattr(value, "ndim", 1):
            value = value.item()
        if get_origin(self.item) is Literal:
            value = str(value).strip().lower()
        if self.item is Path:
            return Path(msgspec.convert(value, str))
        return msgspec.convert(value, self.item)

    def _expected(self) -> str:
        origin, arguments = get_origin(self.item), get_args(self.item)
        if origin is Literal:
            return f"one of {', '.join(arguments)}"
        return str(arguments[1].description) if origin is Annotated else _EXPECTED[self.plain_type]


def option(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    metavar: str | None = None,
    group: str | None = None,
) -> Any:
    """Declare a field as an option. ``flag``, such as "--output -o", defaults to the field's name.

    The field may be a ``str``, ``Path``, ``bool``, ``int``, ``float`` or ``Literal``; a number
    with a described ``msgspec.Meta``, like `Count`; a ``tuple`` of those, whose flag is repeated;
    a ``dict[str, str]``, whose flag takes NAME=VALUE; or ``Any``, which is not checked.
    """
    return _field(Option(default, help, flag, metavar, group))


@dataclass(frozen=True, kw_only=True)
class Options:
    """A subclass checks in ``__post_init__`` what the annotations cannot say."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check keywords, of which None stands for the default.

        An unknown keyword raises `TypeError`, and a bad value `FairveilError`.
        """
        keywords, declared = cls.keywords(), cls.declared()
        values = {}
        for name, value in given.items():
            if name not in keywords:
                raise TypeError(f"There is no option {name!r} here: {suggestion(name, keywords)}")
            if value is not None and name in declared:
                values[name] = declared[name].convert(value, f"The option {name}")
            elif value is not None:
                values[name] = value
        return cls(**values)

    @classmethod
    def keywords(cls) -> list[str]:
        """A subclass takes a keyword away by declaring it again as ``field(init=False)``."""
        return [each.name for each in fields(cls) if each.init]

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {
            each.name: replace(each.metadata["option"], annotation=each.type)
            for each in fields(cls)
            if each.metadata
        }

    @classmethod
    def own(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of ``given`` that are this class's keywords."""
        return {name: given[name] for name in cls.keywords() if name in given}

    @classmethod
    def shared(cls, name: str, **changes: Any) -> Any:
        """Declare one of this class's options in another, perhaps with another default or group."""
        return _field(replace(cls.declared()[name], **changes))

    def settings(self) -> dict[str, Any]:
        """Return the declared options as JSON holds them."""
        values = {name: getattr(self, name) for name in self.declared()}
        return dict(json.loads(json.dumps(values, default=str)))


def takes(*schemas: type[Options]) -> Callable[[Function], Function]:
    """Show a function's ``**options`` as the keywords of ``schemas``, for `help` and the like."""

    def decorate(function: Function) -> Function:
        own = signature(function)
        named = {name: p for name, p in own.parameters.items() if p.kind is not p.VAR_KEYWORD}
        for schema in schemas:
            for name, parameter in signature(schema).parameters.items():
                named.setdefault(name, parameter)
        function.__signature__ = own.replace(parameters=list(named.values()))  # type: ignore[attr-defined]
        return function

    return decorate


def listed(value: Any) -> list[Any]:
    """Return the values of an option that takes one or several."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [value]
    return sorted(value, key=str) if isinstance(value, Set) else list(value)


def suggestion(unknown: str, known: Iterable[str]) -> str:
    known = list(known)
    close = [name for name in known if name.startswith(unknown)]
    close += get_close_matches(unknown, known, 1)
    return f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}."


def _field(declared: Option) -> Any:
    if isinstance(declared.default, dict):
        return field(default_factory=declared.default.copy, metadata={"option": declared})
    return field(default=declared.default, metadata={"option": declared})


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return next(each for each in get_args(annotation) if each is not NoneType)
