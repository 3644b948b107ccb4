"""The command line. Its modules import the heavy parts only inside the command that needs them."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import (
    collections,
    evaluations,
    exports,
    grades,
    imports,
    outlining,
    safekeeping,
    searches,
    studies,
)
from spinegui.cli.terminal import failures_as_messages, prepare_streams
from spinegui.version import __version__


def _open_window(path: Path | None) -> None:
    from spinegui.gui.launch import launch

    raise click.exceptions.Exit(launch(path))


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        prepare_streams()
        # On Windows click would expand ~, % and * in every argument, ids and filters included.
        return super().main(*arguments, **{"windows_expand_args": False, **keywords})

    def invoke(self, ctx: click.Context) -> Any:
        with failures_as_messages():
            return super().invoke(ctx)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Open the window on a lone argument that is no command, provided that it names a file or a folder."""
        word, path = args[0], Path(args[0])
        if len(args) == 1 and word and word not in self.commands and not ctx.resilient_parsing:
            if path.exists():
                _open_window(path)
            if path.suffix or path.name != word:
                ctx.fail(f"There is no file or folder {word}.")
        return super().resolve_command(ctx, args)


@click.group(
    cls=_Commands,
    commands=[
        *imports.COMMANDS,
        *outlining.COMMANDS,
        *collections.COMMANDS,
        *safekeeping.COMMANDS,
        *searches.COMMANDS,
        *exports.COMMANDS,
        *grades.COMMANDS,
        *evaluations.COMMANDS,
        *studies.COMMANDS,
    ],
    invoke_without_command=True,
    subcommand_metavar="[PATH | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="spinegui", message="%(prog)s %(version)s")
@click.pass_context
def main(context: click.Context) -> None:
    """Find the vertebrae whose outline looks most like a part of another's.

    Without a command this opens the window: on PATH (a collection, an X-ray or a folder), else on the last
    collection, else on the simulated demo. A research tool, not a diagnostic device.
    """
    if context.invoked_subcommand is None:
        _open_window(None)
