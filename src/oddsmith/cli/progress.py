"""Progress on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, float | None], None]]:
    """A way to show some text and, if it is known, the share that is done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda text, share: None
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    parts = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:]
    with Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)

        def update(text: str, share: float | None) -> None:
            bar.tasks[0].total = None if share is None else 1  # `update` cannot make a total unknown again.
            bar.update(task, description=text, completed=share or 0)

        yield update
