"""Every command of the window: its place in the menus, its keys and its icon."""

import sys
from typing import NamedTuple

from spinegui.records import PARTS
from spinegui.store.grades import SCALES


class Command(NamedTuple):
    """An entry of a menu. Its feature gives it something to do with `Actions.bind`."""

    name: str
    text: str
    keys: str = ""
    """Its shortcuts, with a space between them. A command needs none unless it is used often."""
    icon: str = ""
    short: str = ""
    """Its button's text, where the menu's would be too long."""


class Menu(NamedTuple):
    """A menu or a submenu."""

    title: str
    entries: "tuple[Command | Menu | None, ...]"
    """None is a separator."""
    icon: str = ""

    @property
    def name(self) -> str:
        """The title without the mark on the letter that opens it with Alt."""
        return self.title.replace("&", "")


C = Command
_TYPE_KEYS = dict(zip(SCALES["type"], "NCTBRU", strict=True))
_DELETE = "Backspace" if sys.platform == "darwin" else "Del"  # A Mac's key called delete is Backspace.

# The first level of a menu holds what the jobs in the guide need, and submenus hold the rest.
# A command that changes an outline or how it is matched takes Ctrl or an F key, so stray typing does no harm.
# fmt: off
MENUS = (
    Menu("&File", (
        C("open", "Open…", "Ctrl+O", "folder-open-outline"),
        Menu("Open recent", ()),
        C("new", "New collection…", "Ctrl+N", "database-plus-outline"),
        None,
        C("import_folder", "Import a folder…", "Ctrl+Shift+I"),
        C("import_files", "Import files…", "Ctrl+I", "file-import-outline"),
        C("import_metadata", "Import a metadata table…", "Ctrl+Shift+M"),
        C("import_grades", "Import a colleague's grades…", "Ctrl+Shift+G"),
        Menu("Export", (
            C("export_results", "Result list…", "Ctrl+E", "table"),
            C("export_figure", "Figure…", "Ctrl+Shift+E", "image-outline"),
            C("copy", "Copy the result list", "Ctrl+C", "content-copy"),
            C("copy_methods", "Copy a sentence for Methods", "Ctrl+Shift+C"),
            None,
            C("export_selected", "The selection, or the whole list…", "Ctrl+Shift+T", "tray-arrow-up", "Export"),
            C("export_map", "The map as a figure…", "Shift+M", "image-outline", "Figure"),
            C("export_scores", "The map's scores…", "Shift+S", "table", "Scores"),
            None,
            C("export_shapes", "Outlines, measurements or grades…", "Ctrl+Shift+O"),
            C("pack", "A coded collection for a colleague…", "Ctrl+Shift+P"),
            C("sheet", "A reading sheet of the list or the selection…", ""),
        ), "tray-arrow-up"),
        None,
        Menu("Opened film", (
            C("adopt", "Add this film to the collection", "Ctrl+D"),
            C("close_film", "Close this film", "Ctrl+W"),
        )),
        Menu("Images", (
            C("locate", "Locate images…", "Ctrl+L"),
            C("choose_image", "Choose this film's image…", "Ctrl+Shift+L"),
        )),
        Menu("Backups", (
            C("back_up", "Back up the collection…", "Ctrl+F6"),
            C("restore", "Restore a backup…", "Ctrl+F7"),
            C("check", "Check the collection", "Ctrl+F8"),
        )),
        Menu("Demo", (
            C("demo", "Open the demo", "Ctrl+Shift+D"),
            C("reset_demo", "Reset the demo…", "Ctrl+F9"),
        )),
        None,
        C("quit", "Quit", "Ctrl+Q"),
    )),
    Menu("&Edit", (
        C("undo", "Undo", "Ctrl+Z", "undo"),
        C("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo"),
        None,
        C("review", "Review film by film", "Ctrl+K", "playlist-check"),
        C("review_corners", "Review the unclear corners and spurs", "Shift+F11"),
        Menu("Accept", (
            C("accept_film", "Accept this film", "Return Enter", "check-all", "Accept (Enter)"),
            C("accept_all", "Accept it with its doubtful shapes", "Shift+Return Shift+Enter", short="With doubtful"),
            C("accept_shape", "Accept this shape", "Shift+A"),
            C("skip_film", "Skip this film", "PgDown", short="Skip"),
        )),
        C("level", "Change level…", "F2", "format-list-numbered"),
        C("delete_shape", "Delete shape", _DELETE, "delete-outline"),
        None,
        Menu("This shape", (
            C("snap", "Snap to the bone again", "F5"),
            C("reset_landmarks", "Reset landmarks", "Shift+F5"),
            C("exclude", "Exclude from searches…", "Shift+X"),
        )),
        Menu("Corners", (
            C("no_spur", "No spur here", "N"),
            C("as_drawn", "Correct as drawn", "C"),
            C("cannot_be_read", "Cannot be read", "U"),
            None,
            C("correct_selected", "Check the corners of the selected shapes", "F11"),
            None,
            C("superior_readable", "The upper corner is right as drawn"),
            C("superior_unreadable", "The upper corner cannot be read"),
            None,
            C("inferior_readable", "The lower corner is right as drawn"),
            C("inferior_unreadable", "The lower corner cannot be read"),
        )),
        Menu("This film", (
            C("levels_up", "Renumber one level higher (L3 becomes L2)", "Alt+Up", "arrow-up-bold-outline"),
            C("levels_down", "Renumber one level lower (L3 becomes L4)", "Alt+Down", "arrow-down-bold-outline"),
            None,
            C("facing", "Swap front and back", "Ctrl+Shift+A"),
            C("turn_right", "Turn clockwise", "Ctrl+Right"),
            C("turn_left", "Turn anticlockwise", "Ctrl+Left"),
            C("flip", "Flip left to right", "Shift+F"),
            None,
            C("delete_film", "Delete film…", f"Ctrl+Shift+{_DELETE}"),
        )),
        Menu("Selected shapes", (
            C("accept_selected", "Accept the selected shapes", "Ctrl+Shift+Y", "check-all", "Accept"),
            C("exclude_selected", "Exclude the selected shapes…", "Ctrl+Shift+X", "cancel", "Exclude"),
            C("include_selected", "Include them again", "Ctrl+Shift+J"),
        )),
        None,
        Menu("Tools", (
            C("tool_select", "Select a span", "S", "cursor-default-outline", "Select"),
            C("tool_outline", "Outline in four clicks", "O", "vector-square", "Outline"),
            C("tool_polygon", "Draw a polygon", "P", "vector-polygon", "Polygon"),
            C("tool_edit", "Edit outlines", "E", "vector-point-edit", "Edit"),
            C("tool_correct", "Correct tips and stretches", "T", "target", "Correct"),
            C("tool_window", "Window and level", "W", "contrast-circle", "Window"),
            C("tool_calibrate", "Calibrate", "M", "ruler"),
            None,
            C("longer_reach", "Longer reach", "]"),
            C("shorter_reach", "Shorter reach", "["),
            C("cancel", "Cancel the drag or the clicks", "Esc"),
        )),
        Menu("Outlining", (
            C("outline_film", "Outline this film", "Ctrl+U", "auto-fix"),
            C("outline_films", "Outline all films that have no outlines", "Ctrl+Shift+U"),
            C("outline_at_once", "Outline a bare film when it is shown", "Shift+F2"),
            None,
            C("teach", "Teach from the checked shapes…", "F12", "school-outline"),
        )),
    )),
    Menu("&View", (
        C("show_matches", "Matches", "Alt+1"),
        C("show_gallery", "Gallery", "Alt+2"),
        Menu("Show the gallery", (
            C("as_thumbnails", "As thumbnails", "", "view-grid-outline", "Thumbnails"),
            C("as_table", "As a table", "Shift+T", "table", "Table"),
            C("show_map", "As a map", "Alt+3", "chart-scatter-plot", "Map"),
            None,
            C("fit_map", "Fit the map", "Shift+Z", "fit-to-screen-outline", "Fit"),
        )),
        C("show_summary", "Summary", "Alt+4"),
        C("show_corners", "Corners"),
        C("compare_visits", "Compare visits…"),
        None,
        C("enhance", "Enhance contrast", "A", short="Enhance"),
        C("hide_outlines", "Hide outlines", "H", short="Hide"),
        C("landmarks", "Landmarks", "L", "dots-circle"),
        Menu("Window", (
            C("window_0", "Automatic", "0"),
            *(C(f"window_{n}", f"The file's window {n}", str(n)) for n in range(1, 10)),
            None,
            C("invert", "Invert", "I"),
        )),
        Menu("Zoom", (
            C("fit", "Fit the film", "F", "fit-to-screen-outline"),
            C("zoom_shape", "Zoom to the shape", "Z", "image-filter-center-focus"),
            C("actual_size", "Actual pixels (1:1)", "Ctrl+0"),
            C("zoom_in", "Zoom in", "+ ="),
            C("zoom_out", "Zoom out", "-"),
        )),
        None,
        C("back", "Back", "Alt+Left", "arrow-left"),
        C("find", "Find a film or shape", "Ctrl+F", "magnify"),
        Menu("Go to", (
            C("to_query", "To the query", "Q"),
            C("to_matches", "To the matches", "Ctrl+G"),
            None,
            C("next_film", "Next film", "Ctrl+Down"),
            C("previous_film", "Previous film", "Ctrl+Up"),
            C("next_bare", "Next film without outlines", "Ctrl+J"),
        )),
        None,
        C("light", "Light theme", "Ctrl+T"),
    )),
    Menu("&Search", (
        Menu("Part", (
            *(C(f"part_{name}", name.capitalize(), f"Ctrl+{n}") for n, name in enumerate(PARTS, 1)),
            None,
            C("part_disc-below", "Disc below", "Ctrl+Shift+Down"),
            C("part_disc-above", "Disc above", "Ctrl+Shift+Up"),
            None,
            C("spans", "Type spans and weights…", "Ctrl+9"),
        ), "vector-curve"),
        Menu("Filter", (
            C("filter", "By level or attribute…", "Ctrl+Shift+F", "filter-outline", "Filter"),
            C("cut_off", "By distance…", "Shift+D"),
            C("same_region", "Same region", "Shift+R"),
            C("same_level", "Same level", "Shift+L"),
            C("checked_only", "Checked shapes only", "Shift+H", short="Hide unchecked"),
            C("other_subjects", "Other subjects only", "Shift+O"),
            C("one_per_subject", "One match a subject", "Shift+U"),
            C("corners_only", "Also match shapes that are only four corners", "Shift+C"),
            None,
            C("show_attribute", "Show an attribute on the thumbnails…", "Shift+V"),
        ), "filter-outline"),
        Menu("Method", (
            C("paper", "As in the paper", "F9"),
            C("pre_indexing", "Compare with pre-indexing", "Shift+P"),
            C("anywhere", "Match anywhere on the outline", "Shift+W"),
            None,
            C("mode_exact", "Exact", "Shift+E"),
            C("mode_indexed", "Indexed: pre-retrieval, then ranking", "Shift+I"),
            None,
            C("method_combined", "Combined", "F6"),
            C("method_dp", "Triangles and DP", "F7"),
            C("method_procrustes", "Procrustes", "F8"),
        ), "tune-variant"),
        Menu("Collections", (C("search_another", "Another collection…", "Ctrl+Shift+K"),), "database-search-outline"),
        Menu("Sketch", (
            C("tool_sketch", "Sketch the query", "K", "draw", "Sketch"),
            C("average", "Sketch from an average vertebra", "Shift+K"),
        )),
        None,
        C("more", "More matches", "Ctrl+Shift+N", "plus", "More"),
        Menu("This match", (
            C("side_by_side", "Query and match side by side", "J", "arrow-expand-all", "Enlarge"),
            C("open_match", "Open the match's film", "Return Enter"),
            C("search_from_match", "Search from the match", "Ctrl+Return"),
            C("search_selected", "Search from this shape", "Return Enter", "magnify", "Search"),
        )),
        Menu("Marks", (
            C("mark_right", "Mark as right", "Y", "check"),
            C("mark_wrong", "Mark as wrong", "X", "close"),
            None,
            C("refine", "Refine with the marks", "Ctrl+R", "auto-fix", "Refine"),
            C("follow_marks", "Refine after each mark", "Shift+Y", short="After each mark"),
            C("next_page", "Refine, and show only unseen shapes", "Ctrl+Shift+R", "page-next-outline", "Next page"),
        )),
        None,
        C("save_query", "Save query…", "Ctrl+S", "content-save-outline"),
        C("saved_queries", "Saved queries…", "Ctrl+Shift+S"),
        C("batch", "Run a table of queries…", "Ctrl+B"),
        C("evaluate", "Evaluate on labels…", "Ctrl+Shift+B"),
    )),
    Menu("G&rade", (
        C("grading", "Grade the list on show", "G", short="Grade"),
        C("grade_films", "Grade film by film", "F3"),
        C("grade_scale", "Grade fractures, or on another scale…"),
        C("blind", "Blind: shuffled, without names, ranks or others' grades", "Shift+B", "eye-off-outline"),
        C("rater", "Rater…", "Shift+G", "account-outline"),
        C("other_corner", "The other corner", "D", "swap-vertical"),
        None,
        *(C(f"type_{name}", name.capitalize(), key) for name, key in _TYPE_KEYS.items()),
        None,
        *(C(f"severity_{name}", name.capitalize(), str(n), short=f"{n} {name.capitalize()}")
          for n, name in enumerate(SCALES["severity"], 1)),
        None,
        C("grade_attribute", "Another attribute…", "V"),
        C("withdraw", "Withdraw my grade", "Shift+N"),
        None,
        C("set_aside", "Grades that are set aside…", "Shift+F4"),
        C("agreement", "Agreement between raters…", "F4"),
    )),
    Menu("&Help", (
        C("guide", "Guide", "F1", "book-open-variant"),
        C("shortcuts", "Shortcuts", "Ctrl+/ ?", "keyboard-outline"),
        C("about", "About spinegui", "Shift+F1"),
    )),
)
# fmt: on

MOUSE = (
    ("Drag along an outline", "Search by that span"),
    ("Drag across a disc", "Search by that disc"),
    ("Shift and drag", "Add another span"),
    ("Click inside a body", "Search by the same part of it; if it has no outline, outline it"),
    ("Drag outside the spine", "Window and level"),
    ("Rest on a body", "Its measurements, attributes and grades"),
    ("Wheel, or right drag", "Zoom"),
    ("Middle drag, or Space and drag", "Pan"),
    ("Click at a corner of a close-up", "Its tip is here"),
    ("Drag on a close-up", "Draw that stretch anew"),
    ("Click a match", "Compare it with the query"),
    ("Double-click a match", "Open its film"),
    ("Click a point of the map", "Search from it"),
    ("Draw round points of the map", "List them as thumbnails"),
)
