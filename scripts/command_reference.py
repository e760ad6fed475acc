"""Write docs/commands.md from the commands' own help.

python -m scripts.command_reference
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from clozeplaus.cli import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_CHOICES = re.compile(r"[\w-]+(\|[\w -]*\w)+")
_OPENING = """# Commands

Written from the commands' help by `python -m scripts.command_reference`. A flag is described where
it first appears.

After `make run`, the command is `.venv/bin/clozeplaus`; alone, it starts the app. Results go to
standard output in UTF-8, and progress and warnings to standard error. A mistake exits 2 with one
message that names the cause and the remedy.
"""


def page() -> str:
    described: set[tuple[str, str]] = set()
    sections = (_section(*one, described) for one in _commands(typer.main.get_command(app)))
    return "\n".join([_OPENING, *sections])


def _commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{path}{name} ")
        elif not command.hidden:
            yield path + name, command


def _section(name: str, command: Any, described: set[tuple[str, str]]) -> str:
    usage, new, known = [name], [], []
    for one in command.params:
        if one.param_type_name == "argument":
            word = one.name.upper() + ("..." if one.nargs == -1 else "")
            usage.append(word if one.required else f"[{word}]")
        elif not one.hidden:
            flag = "/".join([*one.opts, *one.secondary_opts])
            if choices := _CHOICES.search(one.get_help_record(typer.Context(command))[0]):
                flag += f" {choices[0]}"
            if (flag, one.help) in described or not one.help:
                known.append(f"`{flag.partition(' ')[0] if one.help else flag}`")
            else:
                new.append(f"- `{flag}`{' (required)' * one.required}: {one.help}")
            described.add((flag, one.help))
    about = " ".join(command.help.split()) + (f" Takes {', '.join(known)}." if known else "")
    return "\n\n".join(filter(None, [f"## `{' '.join(usage)}`", about, "\n".join(new)])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
