"""The arguments that commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

import oddsmith as od

FILE = click.Path(path_type=Path, readable=False)

with_model = click.argument("model")
with_given = click.option(
    "--given",
    "-g",
    multiple=True,
    metavar="TEXT",
    help="Evidence: any proposition, or a UAI file ending in .evid. May be repeated.",
    callback=lambda _context, _option, texts: [od.load_evidence(t) if t.endswith(".evid") else t for t in texts],
)
with_cases = click.argument("cases")
with_ignore = click.option("--ignore", multiple=True, metavar="COLUMN", help="A column not to read. May be repeated.")
with_exact = click.option("--exact", is_flag=True, help="Compute in fractions.")
with_json = click.option("--json", is_flag=True, help="Print JSON.")


def with_states(*names: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option that lists a variable's states, as a .odds file does."""

    def read(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> Mapping[str, Any]:
        from oddsmith.formats.odds.states import declarations

        return declarations(names[0], texts)

    return click.option(*names, multiple=True, metavar="NAME:STATES", callback=read, help=help)


def open_model(name: str, exact: bool = False) -> od.Model:
    path = Path(name)
    model: od.Model = od.load(path) if path.suffix or path.name != name else od.example(name)
    return model.exact() if exact else model
