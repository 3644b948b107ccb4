"""`Result`: a search's result as Python programs get it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from spinegui.search.results import SearchResult
from spinegui.table.data_frames import pandas_frame, polars_frame

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from matplotlib.figure import Figure


class Result(SearchResult):
    """The matches by rank, which can also be had as a figure or as a data frame."""

    @classmethod
    def of(cls, found: SearchResult) -> Result:
        return cls(**vars(found))

    def figure(self, **look: Any) -> Figure:
        """Draw the query and its matches as a matplotlib figure. The keywords are those of `result_figure`:

        `width_mm`, `attribute`, `count`, `title`, `scale_bar` and `options`.
        """
        from spinegui.reports.figure import result_figure

        return result_figure(self, **look)

    def to_polars(self) -> pl.DataFrame:
        """Make a data frame with one row a match: rank, id, distance, closeness, collection and all its values."""
        from spinegui.reports.results import result_columns

        return polars_frame(result_columns(self))

    def to_pandas(self) -> pd.DataFrame:
        """Make the data frame of `to_polars` for pandas. It needs pandas to be installed."""
        from spinegui.reports.results import result_columns

        return pandas_frame(result_columns(self))
