"""Every name, argument, field and flag of release 0.1.0 is still there."""

import inspect
import json
from pathlib import Path

import pytest
import typer.main

import fairveil
from fairveil.cli.main import build_app

RELEASED = Path(__file__).with_name("interface.json")


def arguments(function):
    """Positional arguments count with their place."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        yield each.name
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{place}: {each.name}"


def flags(command, path):
    yield path, [flag for each in command.params for flag in each.opts + each.secondary_opts]
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def interface():
    found = dict(flags(typer.main.get_command(build_app()), "$ fairveil"))
    for name in fairveil.__all__:
        value = getattr(fairveil, name)
        if inspect.isfunction(value):
            found[name] = list(arguments(value))
            continue
        found[name] = list(getattr(value, "__dataclass_fields__", ()))
        for method, member in inspect.getmembers(value):
            if isinstance(member, property) and method[0] != "_":
                found[name].append(method)
            is_public = method[0] != "_" or method in ("__init__", "__call__")
            if inspect.isfunction(member) and is_public:
                found[f"{name}.{method}"] = list(arguments(member))
    return found


@pytest.fixture(scope="module")
def present():
    return interface()


@pytest.mark.parametrize("name", json.loads(RELEASED.read_bytes()))
def test_what_was_released_is_still_offered(name, present):
    assert set(json.loads(RELEASED.read_bytes())[name]) - set(present[name]) == set()
