"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import gc
import os
import sys

import typer

from qa_system import AgriqaError
from ui.cli import archive, asking, crawling, exporting, extracting, grouping, importing, serving, training
from ui.cli.options import HomeOption

app = typer.Typer(
    help="Answer farmers' questions from an archive of experts' answers.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (asking, grouping, importing, crawling, extracting, exporting, archive, serving, training):
    app.add_typer(commands.app)


@app.callback()
def _options(home: HomeOption = None) -> None:
    if home:
        os.environ["AGRIQA_HOME"] = str(home)


def main() -> None:
    # Batches hold many objects and few cycles, so the usual collection after every 700 new ones finds little.
    gc.set_threshold(50_000)
    try:
        app()
    except AgriqaError as error:
        sys.exit(f"Error: {error}")
