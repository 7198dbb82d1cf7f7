import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from fairveil.cli.main import build_app


def walk(command, *path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, *path, name)


COMMANDS = dict(walk(get_command(build_app())))


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_help_has_an_example_that_parses(path):
    shown = CliRunner().invoke(build_app(), [*path, "-h"]).output
    [example] = [line for line in shown.splitlines() if "Example: " in line]
    program, *words = shlex.split(example.partition("Example: ")[2])
    assert (program, *words[: len(path)]) == ("fairveil", *path)
    named = max((each for each in COMMANDS if tuple(words[: len(each)]) == each), key=len)
    COMMANDS[named].make_context("example", words[len(named) :])
    assert all(flag.help for flag in COMMANDS[path].params if flag.param_type_name == "option")


def test_no_summary_of_a_command_is_cut_short():
    for path in ([], ["detector"]):
        listed = CliRunner().invoke(build_app(), [*path, "--help"]).output.partition("Commands:")[2]
        assert listed
        assert "..." not in listed


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fairveil dei", ["deidentify"]), ("fairveil swap --sk", ["--skip-column"])],
)
def test_the_shell_completes_commands_and_flags(fairveil_command, typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert fairveil_command(_FAIRVEIL_COMPLETE="complete_bash", **words).stdout.split() == offered


def test_the_version_is_the_packages(fairveil_command):
    from importlib.metadata import version

    assert fairveil_command("--version").stdout == f"fairveil {version('fairveil')}\n"
