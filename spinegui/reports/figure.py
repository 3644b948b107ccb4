"""A result as a figure for print: the query and its matches in a grid, as in the paper's Figure 7."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spinegui.errors import ExportError, LimitError
from spinegui.geometry.span_names import spans_words
from spinegui.records import Facing, Progress, counted, no_progress
from spinegui.reports import figure_page
from spinegui.reports.figure_page import FAINT_INK, FIGURE_ENDINGS
from spinegui.reports.panel_page import PanelGrid, PanelPage
from spinegui.reports.panels import Panel, make_panels
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import data_note, query_name, restrictions, searched_names
from spinegui.reports.results import PLAIN, ExportOptions, listed_matches
from spinegui.reports.targets import check_target
from spinegui.search.matches import Match
from spinegui.search.results import SearchResult
from spinegui.store.attribute_names import title_of
from spinegui.table.indexed_contents import IndexedContents

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 200
_BARS_MM = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)


def export_figure(
    collection: IndexedContents,
    result: SearchResult,
    path: Path | str,
    width_mm: float = 180,
    dpi: float = 300,
    options: ExportOptions = PLAIN,
    attribute: str | None = None,
    count: int | None = None,
    progress: Progress = no_progress,
    *,
    title: bool | str = True,
    scale_bar: bool = True,
) -> None:
    """Writes `result_figure` as PNG, TIFF, PDF or SVG, by the ending of `path`."""
    path = Path(path)
    check_target([collection, *result.table.collections], path, FIGURE_ENDINGS)
    figure_page.check_size(width_mm, dpi)
    figure = result_figure(result, width_mm, options, attribute, count, title, scale_bar, progress)
    figure_page.save_page(figure, path, dpi, progress)


def result_figure(
    result: SearchResult,
    width_mm: float = 180,
    options: ExportOptions = PLAIN,
    attribute: str | None = None,
    count: int | None = None,
    title: bool | str = True,
    scale_bar: bool = True,
    progress: Progress = no_progress,
) -> Figure:
    """Draws the query and its matches as a matplotlib figure.

    `attribute` is printed below each panel. `count` is how many matches to show: by default all, up to 200.
    `title` may be a text of your own, or False to leave out the title and the line of settings.
    """
    figure_page.check_size(width_mm)
    if count is not None and count < 1:
        raise ExportError(f"A figure shows at least one match, not {count}.")
    matches = listed_matches(result, options)[: count or MOST_PANELS]
    if len(matches) > MOST_PANELS:
        raise LimitError(f"A figure shows at most {MOST_PANELS} matches, not {len(matches):,}.")
    disclosure, attribute = options.disclosure(result.table), attribute and result.table.resolve(attribute)
    attribute = attribute if attribute and disclosure.allows(attribute) else None
    panels = make_panels(
        result, matches, disclosure, options.marks_of(result), attribute, options.with_burnt_in, progress
    )
    side, bar = _query_side(result), _bar_length(panels) if scale_bar else None
    heading, settings = _heading(result, disclosure, matches, options, title) if title else ("", "")
    legend = _legend(result, matches, panels, side, attribute, scale_bar, titled=bool(title))
    grid = PanelGrid.of(width_mm, len(panels))
    with figure_page.styled(
        "".join([heading, settings, legend, *(text for p in panels for text in p.captions)])
    ):
        page = PanelPage(grid, side, panels, bar)
        if title:
            page.paragraph(heading, 1.2, fontweight="bold")
            page.paragraph(settings, color=FAINT_INK)
        for first in range(0, len(panels), grid.columns):
            progress("Drawing the figure", first, len(panels))
            page.row(panels[first : first + grid.columns])
        page.paragraph(legend, color=FAINT_INK)
        return page.finished()


def _query_side(result: SearchResult) -> Facing:
    """Gives the side on which the query's front lies on the screen: the right for a shape that is not stored."""
    stored = None if result.query_row is None else result.table.shapes([result.query_row])[0]
    return (stored and stored.film.shown_facing) or "right"


def _bar_length(panels: Sequence[Panel]) -> float | None:
    """Picks a round number of mm that takes at most two fifths of any panel."""
    sides = [panel.side for panel in panels if panel.unit != "px"]
    return max((bar for bar in _BARS_MM if bar <= 0.4 * min(sides)), default=None) if sides else None


def _heading(
    result: SearchResult,
    disclosure: Disclosure,
    matches: Sequence[Match],
    options: ExportOptions,
    title: bool | str,
) -> tuple[str, str]:
    query = disclosure.query(result.query)
    ours = f"Matches for {'a sketch' if query.sketch else query_name(result, disclosure)}: {spans_words(query.spans)}"
    feedback = f"refined with {len(query.relevant)} right and {len(query.irrelevant)} wrong"
    ranked = sum(match.rank is not None for match in matches)
    searched = f"{result.searched:,} {'discs' if query.disc else 'shapes'}"
    settings = [
        f"{searched_names(result, disclosure)}: {ranked:,} of {searched}",
        f"mode {result.mode}",
        f"method {query.method}",
        "matched anywhere" if query.anywhere else "",
        *restrictions(query),
        feedback if query.relevant or query.irrelevant else "",
        "marked shapes only" if options.only_marked else "",
    ]
    heading = (title if isinstance(title, str) else ours) + data_note(result.table)
    return heading, " · ".join(filter(None, settings))


def _legend(
    result: SearchResult,
    matches: Sequence[Match],
    panels: Sequence[Panel],
    side: Facing,
    attribute: str | None,
    scale_bar: bool,
    titled: bool,
) -> str:
    units = {panel.unit for panel in panels if panel.facing} if scale_bar else set()
    unread = len({panel.unread_film for panel in panels} - {None})
    note = "" if titled else data_note(result.table).strip(" ()").capitalize()
    sentences = {
        f"{note}.": note,
        f"Orange: the matched {'endplates' if result.query.disc else 'span'}.": True,
        "d: distance. Close, fair or distant: against how alike this collection's matches usually are.": matches,
        f"A: anterior, on the {side} in every panel.": True,
        "⇄: film mirrored to face as the query does.": any(panel.is_mirrored(side) for panel in panels),
        "Dashed: outlined automatically, and not checked by a person.": any(
            body.review != "checked" for panel in panels for body in panel.bodies
        ),
        "A dotted corner is unclear on its film.": any(
            body.unclear for panel in panels for body in panel.bodies
        ),
        f"Below each panel: {title_of(attribute or '')}.": attribute,
        "*At the detector, so magnified.": "mm at detector" in units,
        "No scale bar where the size of a pixel is not known.": "px" in units,
        "Without a rank: marked, but not among the ranked matches.": any(m.rank is None for m in matches),
        f"Outline alone for {counted(unread, 'film')} whose image could not be read.": unread,
        "Outline alone where the picture could show lettering that names the patient.": any(
            panel.withheld for panel in panels
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
