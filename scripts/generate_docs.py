"""Write the docs' tables of flags and kinds from the code: ``python scripts/generate_docs.py``."""

from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from fairveil.cli.main import app
from fairveil.kinds import KINDS, placeholder

REFERENCE = Path(__file__).parents[1] / "docs/reference"


def commands(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield " ".join((*path, name)), inner
        yield from commands(inner, (*path, name))


def flags():
    """One list for each set of commands that share some flags."""
    takers = defaultdict(list)
    for name, command in commands(get_command(app)):
        for flag in command.params:
            if flag.param_type_name == "option" and not flag.hidden:
                has_default = type(flag.default) in (str, int, float)
                default = f" Default: `{flag.default}`." if has_default else ""
                meaning = flag.help.replace(" May be repeated.", "") + default
                dots = "…" if flag.multiple else ""
                takers[(flag.secondary_opts or flag.opts)[0] + dots, meaning].append(name)
    tables = defaultdict(list)
    for (flag, meaning), names in takers.items():
        tables[", ".join(f"`{name}`" for name in names)].append(f"- `{flag}`: {meaning}")
    return "\n\n".join("\n".join([f"{title}:\n", *lines]) for title, lines in tables.items())


def kinds():
    lines = ["| Kind | Default | Placeholder | Priority | What it is |", "|---|---|---|---|---|"]
    for name, kind in KINDS.items():
        cells = (f"`{name}`", "yes" if kind.is_default else "no", placeholder(name), kind.priority)
        lines.append(f"| {' | '.join(map(str, cells))} | {kind.summary} |")
    return "\n".join(lines)


def generated():
    """Yield each page with the text that it should have."""
    for name, table in (("commands", flags), ("kinds", kinds)):
        page, marker = REFERENCE / f"{name}.md", f"<!-- {table.__name__} -->\n"
        before, _, rest = page.read_text("utf-8").partition(marker)
        yield page, f"{before}{marker}{table()}\n{rest[rest.index('<!-- end -->') :]}"


if __name__ == "__main__":
    for page, text in generated():
        page.write_text(text, "utf-8")
