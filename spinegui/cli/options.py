"""The arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from click.core import ParameterSource

from spinegui.cli.terminal import progress_bar
from spinegui.errors import QueryError
from spinegui.records import DISCS, PAPER, PARTS, Method, Mode, Progress, Span

if TYPE_CHECKING:
    from spinegui.collection import Collection

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path, readable=False)
"""A path that click does not check. The code that uses it does, and its message names the remedy."""


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parse_spans(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[Span]:
    try:
        return [Span.parse(text) for text in texts]
    except QueryError as error:
        raise click.BadParameter(str(error)) from None


def _flag(name: str, text: str) -> Decorator:
    return click.option(name, is_flag=True, help=text)


encoding = click.option(
    "--encoding", metavar="NAME", help="Of text files that are not Unicode, such as gbk or cp1251."
)
collection = click.argument("path", metavar="COLLECTION", type=PATH)
keep = click.option(
    "--keep",
    metavar="ATTRIBUTE",
    multiple=True,
    help="An attribute to hold in spite of the codes. Repeatable.",
)
coded = _together(_flag("--coded", "Put codes in place of ids, and hold only what names nobody."), keep)
with_burnt_in = _flag("--with-burnt-in", "Also send pictures whose DICOM header warns of lettering in them.")
where = click.option(
    "--where",
    metavar="FILTER",
    multiple=True,
    help="Only the shapes that pass: level=L1,L2 or 'age>=60'. Repeatable.",
)
sorting = _together(
    click.option(
        "--sort", metavar="NAME", help="Order the shapes by an attribute, a measurement or `unusual`."
    ),
    _flag("--descending", "With --sort, the largest first."),
    click.option(
        "--top", type=click.IntRange(min=1), metavar="N", help="With --sort, only the first N shapes."
    ),
)
figure_size = _together(
    click.option("--width-mm", default=180.0, show_default=True, help="The width of a figure."),
    click.option("--dpi", default=300, show_default=True, help="The resolution of a figure."),
)
figure_title = _together(
    click.option("--title", metavar="TEXT", help="A figure's title, in place of the automatic one."),
    _flag("--no-title", "Leave a figure's title out."),
)
# One option under two names, so that parts and spans stay in the order in which they were typed.
parts = click.option(
    *("--part", "--span", "spans"),
    metavar="NAME|A:B[@WEIGHT]",
    multiple=True,
    callback=_parse_spans,
    help=f"What to match: positions from 0 to 4, or one of {', '.join(PARTS | DISCS)}. Repeatable.",
)
matching = _together(
    parts,
    click.option(
        "--top", type=click.IntRange(min=1), default=20, show_default=True, help="How many matches."
    ),
    click.option(
        "--method",
        type=click.Choice(get_args(Method), case_sensitive=False),
        default="combined",
        show_default=True,
        help="The distance: dp is the paper's, and combined also weighs form, size and spurs.",
    ),
    _flag("--anywhere", "Try every place on a candidate's outline."),
    where,
)
searching = _together(
    matching,
    click.option(
        "--mode",
        type=click.Choice(get_args(Mode), case_sensitive=False),
        default="exact",
        show_default=True,
        help="indexed is the paper's pre-retrieval from a tree.",
    ),
    _flag("--paper", "The paper's settings: --mode indexed --method dp."),
    click.option(
        *("--in", "within"),
        metavar="OTHER...",
        multiple=True,
        help="Search these collections instead. Name COLLECTION too, to search it as well.",
    ),
    _flag("--other-subjects", "Leave out the query's own subject."),
    _flag("--one-per-subject", "Keep only each subject's best match."),
    click.option("--max-distance", type=click.FloatRange(min=0), help="Leave out matches that are further."),
    _flag("--corners-only", "Let shapes that are only four corners be matches too."),
    click.option("--relevant", metavar="ID", multiple=True, help="A shape that is right. Repeatable."),
    click.option("--irrelevant", metavar="ID", multiple=True, help="A shape that is wrong. Repeatable."),
)
result_output = _together(
    click.option(
        *("--output", "-o"),
        type=PATH,
        metavar="FILE",
        help="A table (.csv .tsv .xlsx .json), a figure (.png .tif .pdf .svg) or a reading sheet (.html).",
    ),
    coded,
    _flag("--only-marked", "Write only the shapes that are marked right or wrong."),
    figure_size,
    figure_title,
    _flag("--no-scale-bar", "Leave a figure's scale bars out."),
    click.option("--show", metavar="ATTRIBUTE", help="An attribute to print below each panel of a figure."),
    with_burnt_in,
)


def repeat_options(words: list[str], names: Sequence[str], takes: Callable[[str], bool]) -> list[str]:
    """Let the options `names` have several values, by rewriting `--by level sex` as `--by level --by sex`.

    A further word belongs to the option before it if `takes` says so.
    """
    spelt: list[str] = []
    for word in words:
        if len(spelt) > 1 and spelt[-2] in names and not word.startswith("-") and takes(word):
            spelt.append(spelt[-2])
        spelt.append(word)
    return spelt


def names_collection(word: str) -> bool:
    return word.lower().endswith(".spine")


class SearchingCommand(click.Command):
    """Lets `--in` take every collection that follows it, as a shell's `*.spine` gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, repeat_options(args, ["--in"], names_collection))


def in_collection(study: Collection, settings: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """Complete `typed_settings`: open the other collections, and find the marked shapes in those that are searched."""
    if "within" not in settings:
        return settings
    within = study.within(settings["within"], progress)
    table = study.table_for(within, progress)
    marked: dict[str, Any] = {
        name: [table.key_meant(typed, within) for typed in settings[name]]
        for name in ("relevant", "irrelevant")
        if name in settings
    }
    return {**settings, **marked, "within": within}


def typed_settings(given: dict[str, Any]) -> dict[str, Any]:
    """Pick the `searching` options that the user typed, as keywords of `Query.of`."""
    source = click.get_current_context().get_parameter_source
    settings = {name: value for name, value in given.items() if source(name) is not ParameterSource.DEFAULT}
    if settings.pop("paper", False):
        for name, value in PAPER.items():
            if settings.setdefault(name, value) != value:
                raise click.UsageError(f"--paper means --{name} {value}, not --{name} {settings[name]}.")
    return settings


def title_setting(text: str | None, no_title: bool) -> bool | str:
    """Turn the `figure_title` options into a figure's `title`: a text, True for the automatic one, or False."""
    if text and no_title:
        raise click.UsageError("Give --title or --no-title, not both.")
    return text or not no_title


def require_spans(spans: list[Span]) -> None:
    if not spans:
        raise click.UsageError(
            f"Say what to match: --span A:B, or --part with one of {', '.join(PARTS | DISCS)}."
        )


@contextmanager
def opened(path: Path) -> Iterator[tuple[Collection, Progress]]:
    """Open a collection, with a progress bar that is gone again when the block ends."""
    with progress_bar() as progress:
        from spinegui.collection import Collection

        with Collection.open(path, progress=progress) as study:
            yield study, progress
