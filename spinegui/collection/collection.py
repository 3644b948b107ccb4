"""`Collection`: what the window, the command line and Python programs all call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from spinegui.collection.result import Result
from spinegui.collection.saved_queries import SavedQueries
from spinegui.records import (
    AnyPath,
    Array,
    Method,
    Mode,
    Progress,
    Query,
    Sketch,
    SpanLike,
    Value,
    as_list,
    no_progress,
)
from spinegui.search.engine import run_query
from spinegui.search.matches import Match
from spinegui.store.store import Store
from spinegui.table.indexed_contents import IndexedContents

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from spinegui.detecting.outlining import Outlining
    from spinegui.formats.found import Found
    from spinegui.importing.facing import FacingChoice
    from spinegui.importing.plan import ImportReport, Plan
    from spinegui.reports.privacy.packs import PackReport
    from spinegui.study.changes import Changes
    from spinegui.study.findings import Per
    from spinegui.study.summary import Summary

Marked = str | Match | Iterable[str | Match]


class Collection(IndexedContents):
    """One `.spine` file of films, shapes and attributes. Any thread may use it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.queries = SavedQueries(store, self.history, self.table_for)

    @cached_property
    def outlining(self) -> Outlining:
        """Finding and outlining the bodies on films, and teaching the networks that do it."""
        from spinegui.detecting.outlining import Outlining

        return Outlining(self)

    def pack(
        self,
        output: AnyPath,
        keep: Iterable[str] = (),
        progress: Progress = no_progress,
        *,
        without_pictures: Iterable[str] = (),
        with_burnt_in: bool = False,
        replace: bool = False,
    ) -> PackReport:
        """Write a collection to send out: coded ids, safe attributes and the pixels around the bodies.

        `keep` names further attributes, and `without_pictures` the films that go as outlines alone. So do those
        whose header warns of lettering, unless `with_burnt_in`.
        """
        from spinegui.reports.privacy.packs import pack_collection

        return pack_collection(
            self, self._store, Path(output), keep, without_pictures, with_burnt_in, replace, progress
        )

    def pack_pictures(self, progress: Progress = no_progress) -> Iterator[tuple[str, Array]]:
        """Yield each film's id with the picture that `pack` would send, as (h, w) uint8, to look for lettering."""
        from spinegui.reports.privacy.packs import pack_pictures

        return ((i, picture) for i, picture, burnt_in in pack_pictures(self, progress) if not burnt_in)

    def values(self, name: str, shape_ids: Iterable[str]) -> list[Value | None]:
        """Read an attribute or a measurement of each of the given shapes."""
        table = self.table()
        return table.values(name, table.rows(map(str, shape_ids)))

    def to_polars(self) -> pl.DataFrame:
        """Make a data frame with one row a shape, with its attributes and measurements."""
        return self.table().to_polars()

    def to_pandas(self) -> pd.DataFrame:
        """Make the data frame of `to_polars` for pandas. It needs pandas to be installed."""
        return self.table().to_pandas()

    def summary(
        self,
        count: str | Iterable[str] = (),
        *,
        measure: str | None = None,
        by: str | Iterable[str] = (),
        per: Per = "shape",
        where: str | Iterable[str] = (),
        progress: Progress = no_progress,
    ) -> Summary:
        """Count the shapes or people that pass filters, or average a `measure`, by attributes and bands."""
        from spinegui.study.summary import summarise

        return summarise(self.table(progress=progress), count, measure, by, per, where)

    def changes(
        self, order: str, *, where: str | Iterable[str] = (), progress: Progress = no_progress
    ) -> Changes:
        """Follow each vertebra from one visit to the next. The attribute `order` says which film is the earlier."""
        from spinegui.study.changes import find_changes

        return find_changes(self.table(progress=progress), order, where)

    def search(
        self,
        shape_id: str,
        *,
        part: str | None = None,
        span: SpanLike | None = None,
        spans: Iterable[SpanLike] = (),
        top: int = 20,
        mode: Mode = "exact",
        method: Method = "combined",
        anywhere: bool = False,
        where: str | Iterable[str] = (),
        within: Collection | AnyPath | Iterable[Collection | AnyPath] | None = None,
        other_subjects: bool = False,
        one_per_subject: bool = False,
        max_distance: float | None = None,
        corners_only: bool = False,
        relevant: Marked = (),
        irrelevant: Marked = (),
        skip: Marked = (),
        sketch: Sketch | None = None,
        progress: Progress = no_progress,
    ) -> Result:
        """Find the `top` shapes whose same part is most like that of `shape_id`.

        Say what to match with `part="anterior"` or `"disc-below"`, `span=(0.6, 1.5)`, or several `spans`, each
        with an optional weight. `where` takes filters such as `"age>=60"`. `within` names the collections to
        search instead of this one. `relevant` and `irrelevant` refine the search, and `skip` leaves shapes
        out; each takes ids or matches. docs/python.md describes the rest.
        """
        searched = () if within is None else self.within(within, progress)
        table = self.table_for(searched, progress)

        def keys(marked: Marked) -> list[str]:
            return [table.key_meant(_typed(each), searched) for each in as_list(marked)]

        query = Query.of(
            shape_id,
            part=part,
            span=span,
            spans=spans,
            top=top,
            mode=mode,
            method=method,
            anywhere=anywhere,
            where=where,
            within=searched,
            other_subjects=other_subjects,
            one_per_subject=one_per_subject,
            max_distance=max_distance,
            corners_only=corners_only,
            relevant=keys(relevant),
            irrelevant=keys(irrelevant),
            skip=keys(skip),
            sketch=sketch,
        )
        return Result.of(run_query(table, query))

    def within(
        self,
        collections: Collection | AnyPath | Iterable[Collection | AnyPath],
        progress: Progress = no_progress,
    ) -> tuple[str, ...]:
        """Make the `Query.within` that searches these collections."""
        paths = [each.path if isinstance(each, Collection) else each for each in as_list(collections)]
        opened = [self.other(path, progress) for path in paths]
        return self.table(opened, progress).within(opened)

    def run(self, query: Query, progress: Progress = no_progress) -> Result:
        """Search with a query that has been saved or made beforehand."""
        return Result.of(run_query(self.table_for(query.within, progress), query))

    def import_sources(
        self,
        sources: AnyPath | Iterable[AnyPath],
        *,
        facing: FacingChoice = None,
        metadata: AnyPath | Iterable[AnyPath] = (),
        trace: bool = False,
        replace: bool = False,
        encoding: str | None = None,
        outline: bool = False,
        model: AnyPath | None = None,
        all_images: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import files and folders. What cannot be used is listed in the report, and the rest comes in.

        With `outline`, the films that come without outlines are then outlined, by `model` if one is named.
        """
        plan = self.plan_import(sources, facing, metadata, progress, encoding, all_images)
        return self.run_import(plan, trace, replace, progress, outline=outline, model=model)

    def add(
        self, found: Found, facing: FacingChoice = None, progress: Progress = no_progress
    ) -> ImportReport:
        """Import films and shapes that a program has made."""
        return self.run_import(self.plan_import(found, facing, (), progress), progress=progress)

    def adopt(self, other: Collection, film_id: str) -> str:
        """Add a film of `other` with all the work on it, as one step of undo. Returns its id here.

        If this collection has the film already, the two are merged.
        """
        from spinegui.importing.adoption import adopt_film

        return adopt_film(self._store, self.history, other._store, film_id)

    def plan_import(
        self,
        sources: Found | AnyPath | Iterable[AnyPath],
        facing: FacingChoice = None,
        metadata: AnyPath | Iterable[AnyPath] = (),
        progress: Progress = no_progress,
        encoding: str | None = None,
        all_images: bool = False,
    ) -> Plan:
        """Read the sources and say what importing them would do. The films' facings may then be changed."""
        from spinegui.formats.found import Found
        from spinegui.importing.pipeline import plan_import

        given = sources if isinstance(sources, Found) else _paths(sources)
        return plan_import(self._store, given, facing, _paths(metadata), encoding, all_images, progress)

    def run_import(
        self,
        plan: Plan,
        trace: bool = False,
        replace: bool = False,
        progress: Progress = no_progress,
        *,
        outline: bool = False,
        model: AnyPath | None = None,
        trust_facing: bool = False,
        index: bool = True,
        saved: Callable[[ImportReport], object] | None = None,
    ) -> ImportReport:
        """Save a plan, outline its bare films if asked to, and build the index. `saved` is called after the first."""
        from spinegui.importing.pipeline import run_import
        from spinegui.importing.plan import ImportOptions

        options = ImportOptions(trace, replace, outline, model, trust_facing, index)
        return run_import(self, self._store, plan, options, progress, saved)


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def _typed(marked: str | Match) -> str:
    return f"{marked.collection}:{marked.shape_id}" if isinstance(marked, Match) else str(marked)
