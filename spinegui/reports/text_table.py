"""A table as lines of text for people to read."""

from collections.abc import Sequence

from spinegui.formats.tables.writer import Row


def aligned(rows: Sequence[Row]) -> str:
    """Pads the columns so that they line up on a terminal, where a CJK letter is two cells wide."""
    from rich.cells import cell_len

    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    return "\n".join(
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in texts
    )
