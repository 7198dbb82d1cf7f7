"""Write the docs' tables of flags and kinds from the code: ``python scripts/generate_docs.py``."""

from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from fairveil.cli.main import build_app
from fairveil.kinds import KINDS, placeholder
from fairveil.run.config import Config, RunOptions

SHARED = Config.declared() | RunOptions.declared()
REFERENCE = Path(__file__).parents[1] / "docs/reference"


def commands(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield " ".join((*path, name)), inner
        yield from commands(inner, (*path, name))


def flags():
    """Explain the flags of deidentify under their headings, and list each other command's."""
    groups, others = (
        defaultdict(list),
        ["", "| Command | Flags, with their defaults |", "|---|---|"],
    )
    for name, command in commands(get_command(build_app())):
        listed = []
        for flag in command.params:
            if flag.param_type_name == "option" and not flag.hidden:
                spelling = f"`{(flag.secondary_opts or flag.opts)[0]}{'…' * flag.multiple}`"
                listed.append(
                    spelling + f" ({flag.default})" * (type(flag.default) in (str, int, float))
                )
                if name == "deidentify":
                    meaning = flag.help.replace(" May be repeated.", "")
                    groups[flag.rich_help_panel or "Usual"].append(f"- {listed[-1]}: {meaning}")
                elif name in ("detect", "swap", "serve") and flag.name in SHARED:
                    listed.pop()
        if listed and name != "deidentify":
            others.append(f"| `{name}` | {', '.join(listed)} |")
    sections = ("\n".join([f"{title}:\n", *lines]) for title, lines in groups.items())
    return "\n".join(["\n\n".join(sections), *others])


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
