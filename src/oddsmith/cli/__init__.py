"""The command line, with a module for each command. What is slow to import waits until its command runs."""

import io
import os
import sys

import click

import oddsmith
from oddsmith.cli import ask, convert, decide, deduce, diagnose, explore, fit, info, marginals, predict, wumpus
from oddsmith.engine import jit
from oddsmith.errors import OddsmithError


@click.group(
    commands=[
        ask.ask,
        marginals.marginals,
        info.info,
        deduce.deduce,
        diagnose.diagnose,
        decide.decide,
        predict.predict,
        fit.fit,
        convert.convert,
        explore.explore,
        wumpus.wumpus,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 120},
)
@click.version_option(oddsmith.__version__, message="oddsmith %(version)s")
def app() -> None:
    """Exact reasoning and decisions under uncertainty.

    A MODEL is a file, or the name of a bundled example. Try:

    oddsmith ask asia "P(lung | xray or dysp)"
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Bars and names must survive a pipe on any system.
    jit.be_patient(one_job=0.4, in_all=0.6)  # Many small jobs are here no sign of more to come.
    try:
        try:
            app(prog_name="oddsmith", windows_expand_args=False)  # In a question, * means times.
        finally:
            sys.stdout.flush()
    except OSError as error:  # Such as a full disk behind standard output, which Python would try again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"oddsmith: {error}")
    except OddsmithError as error:
        sys.exit(f"oddsmith: {error}")
