import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PIL import Image
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from spinegui import Collection, SpineError
from tests.study.cohorts import LEVELS, add_detected, collection_of, film

FIGURES = ["n", "count", "share", "low", "high", "missing"]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """40 people, whose `score` runs in the person, and is missing here and there."""
    random, films = np.random.default_rng(0), []
    for n in range(40):
        own = random.normal(0, 1)
        score = {level: round(own + random.normal(0, 0.7), 2) for level in LEVELS if random.random() > 0.1}
        sex = ("female", "male", "Female")[n % 3]
        films.append(film(f"F{n}", f"P{n}", LEVELS[n % 3 :], n, score=score, age=35 + n, sex=sex))
    with collection_of(tmp_path_factory.mktemp("cohort"), *films) as study:
        yield study


def counts(summary):
    """Each row's groups, n, count and missing."""
    return [(*row[:-4], row[-1]) for row in summary.rows()]


def said(summary):
    return " ".join(summary.remarks)


def clustered(values, people):
    return sm.OLS(values.to_numpy(float), np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(people)[0]}, use_t=True
    )


def test_counts_by_level_and_band_are_those_of_pandas(cohort):
    found = cohort.summary("score>0.5", by=["level", "age:40,60"]).to_pandas()
    assert list(found.columns) == ["level", "age", *FIGURES]
    assert list(found.level.unique()) == list(LEVELS)
    assert list(found.age[:3]) == ["under 40", "40 to 59", "60 and over"]
    shapes = cohort.to_pandas()
    bands = pd.cut(shapes.age, [0, 40, 60, 200], right=False, labels=found.age[:3]).astype(str)
    for row in found.itertuples():
        scores = shapes.score[(shapes.level == row.level) & (bands == row.age)]
        assert (row.n, row.count, row.missing) == (scores.count(), (scores > 0.5).sum(), scores.isna().sum())
    assert found.n.sum() + found.missing.sum() == len(shapes)


def test_a_share_has_wilsons_interval_for_the_effective_size_that_statsmodels_gives(cohort):
    (row,) = cohort.summary("score>0.5").to_pandas().itertuples()
    shapes = cohort.to_pandas().dropna(subset="score")
    passing = shapes.score > 0.5
    design_effect = (clustered(passing, shapes.subject).bse[0] / stats.sem(passing)) ** 2
    size = len(shapes) / design_effect * (stats.t.ppf(0.975, len(shapes) - 1) / stats.t.ppf(0.975, 39)) ** 2
    assert design_effect > 2
    expected = proportion_confint(passing.mean() * size, size, method="wilson")
    assert (row.low, row.high) == pytest.approx(expected, abs=1e-6)
    logit = sm.GEE(
        passing.astype(int), np.ones(len(shapes)), shapes.subject, family=sm.families.Binomial()
    ).fit()
    assert (row.low, row.high) == pytest.approx(1 / (1 + np.exp(-logit.conf_int().iloc[0])), abs=0.015)


@pytest.mark.parametrize("question", [{"by": "level"}, {"by": "sex", "per": "subject"}])
@pytest.mark.parametrize("rule", ["score>0.5", "score>99", "age>0"])
def test_with_one_value_a_person_the_interval_is_plainly_wilsons(cohort, question, rule):
    found = cohort.summary(rule, **question).to_pandas()
    expected = proportion_confint(found["count"], found.n, method="wilson")
    np.testing.assert_allclose([found.low, found.high], expected, atol=1e-6)


def test_a_mean_has_the_clustered_interval_of_statsmodels(cohort):
    found, shapes = cohort.summary(measure="score", by="sex").to_pandas(), cohort.to_pandas()
    assert list(found.columns) == ["sex", "n", "mean", "sd", "median", "low", "high", "missing"]
    assert list(found.sex.str.lower()) == ["female", "male"]
    for row in found.itertuples():
        own = shapes[shapes.sex.str.lower() == row.sex.lower()].dropna(subset="score")
        expected = (
            *own.score.agg(["mean", "std", "median"]),
            *clustered(own.score, own.subject).conf_int()[0],
        )
        assert (row.mean, row.sd, row.median, row.low, row.high) == pytest.approx(expected, abs=1e-6)
    (row,) = cohort.summary(measure="score", per="subject").to_pandas().itertuples()
    assert (row.n, row.mean) == pytest.approx((40, shapes.groupby("subject").score.mean().mean()), abs=1e-6)


def test_a_cell_knows_its_shapes(cohort):
    summary, shapes = cohort.summary("score>0.5", by="level"), cohort.to_pandas()
    l1 = shapes[shapes.level == "L1"]
    for column, wanted in {
        "count": l1.score > 0.5,
        "n": l1.score.notna(),
        "missing": l1.score.isna(),
    }.items():
        assert sorted(summary.table.ids(summary.shapes(1, column))) == sorted(l1.shape_id[wanted])


def test_what_cannot_be_told_is_missing_and_no_spur_is_a_no(tmp_path):
    types = dict(zip(LEVELS, ("claw", "none", "unreadable", None, "claw", "claw"), strict=True))
    rows = film("a", "p", superior_type=types, superior_severity={"T12": "severe", "L4": "slight"})
    with collection_of(tmp_path, rows) as study:
        assert counts(study.summary("superior_severity=severe")) == [(3, 1, 3)]
        assert counts(study.summary("superior_severity!=severe")) == [(3, 2, 3)]
        assert counts(study.summary("superior_type!=none")) == [(4, 3, 2)]
        assert counts(study.summary("superior_type=unreadable")) == [(5, 1, 1)]
        assert counts(study.summary(["superior_type=claw", "level=L3,L4"])) == [(5, 1, 1)]
        study.grades.set("a_L4", "superior", "A", type="claw")
        study.grades.set("a_L4", "superior", "B", type="traction")
        study.edit.exclude(["a_L5"], "screws")
        summary = study.summary("superior_type=claw")
        assert counts(summary) == [(2, 1, 3)]
        assert "for want of a value: 3 shapes" in said(summary) and "excluded: 1 shape" in said(summary)


def test_unclear_doubtful_and_unchecked_shapes_are_counted_and_named(empty):
    add_detected(
        empty, film("a", "p", spurs={"T12": 20, "L1": 20, "L2": 20}), unclear=["L1"], doubtful=["L2"]
    )
    summary = empty.summary("superior_spur_ratio>=0.05")
    assert counts(summary) == [(4, 1, 2)]
    assert re.findall(r"(\w+): (\d) shape", said(summary)) == [
        ("unclear", "1"),
        ("doubtful", "1"),
        ("unchecked", "4"),
    ]


def test_a_person_is_a_no_only_if_nothing_of_theirs_is_unknown(tmp_path):
    zeros = dict.fromkeys(LEVELS, 0)
    grades = {"yes": {"L1": 2}, "no": zeros, "partly": zeros | {"L2": None}, "ungraded": {}}
    films = [film(name, name, seed=n, genant=each) for n, (name, each) in enumerate(grades.items())]
    with collection_of(tmp_path, *films) as study:
        summary = study.summary("genant>=1", per="subject")
        assert counts(summary) == [(2, 1, 2)] and "cannot be told: 1 subject" in said(summary)
        # The lowest body has no disc to ask about.
        assert counts(study.summary("disc_height_ratio<0", per="subject")) == [(4, 0, 0)]


def test_a_person_with_several_visits_counts_once(tmp_path):
    with collection_of(
        tmp_path,
        film("a2", "a", LEVELS[:3], visit=1, age=58, genant=0),
        film("a10", "a", LEVELS[1:4], turn=3, visit=2, age=63, genant=1),
        film("b1", "b", LEVELS[:2], seed=1, labels={}, visit=1, age=70, genant=0),
        film("b2", "b", LEVELS[:2], seed=1, labels={}, turn=3, visit=2, age=72, genant=1),
    ) as study:
        summary = study.summary("genant>=1", by="level")
        by_level = [("T12", 1, 0, 0), ("L1", 1, 0, 0), ("L2", 1, 0, 0), ("L3", 1, 1, 0), (None, 2, 0, 0)]
        assert counts(summary) == by_level and "nobody counts twice: 4 shapes" in said(summary)
        assert counts(study.summary("genant>=1", by="visit")) == [(1, 5, 0, 0), (2, 5, 5, 0)]
        assert counts(study.summary("genant>=1", where="visit=2")) == [(5, 5, 0)]
        assert counts(study.summary("genant>=1", per="subject")) == [(2, 2, 0)]
        by_age = study.summary("genant>=1", by="age:60", per="subject")
        assert counts(by_age) == [("under 60", 1, 0, 0), ("60 and over", 1, 1, 0)]


def test_a_range_is_in_a_band_only_if_all_of_it_is(tmp_path):
    ages = ("90+", "55-64", "061Y", "45")
    with collection_of(tmp_path, *(film(a, a, ["L1"], n, age=a) for n, a in enumerate(ages))) as study:
        found = counts(study.summary("level=L1", by="AGE: 40, 60"))
    assert found == [("40 to 59", 1, 1, 0), ("60 and over", 2, 2, 0), (None, 1, 1, 0)]


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ({"by": "sxe"}, "'sxe'. Did you mean sex"),
        ({"by": "age:40,sixty"}, "'sixty' is no number"),
        ({"by": "age:"}, "'age:'"),
        ({"by": "age:60,40"}, "40 follows 60"),
        ({"by": "sex:1,2"}, "sex holds no numbers"),
        ({"by": "wedge_ratio"}, "wedge_ratio is a measurement"),
        ({"by": ["age", "age:50"]}, "by age twice"),
        ({"per": "film"}, "'film'"),
        ({"count": "scor>1"}, "'scor'"),
        ({"count": "score"}, "'score' is not a filter"),
        ({"count": (), "measure": "sex"}, "sex holds no numbers"),
        ({"measure": "score"}, "either"),
    ],
)
def test_a_bad_question_is_named(cohort, question, named):
    with pytest.raises(SpineError, match=re.escape(named)):
        cohort.summary(**{"count": "score>0"} | question)


@pytest.mark.parametrize("question", [{"count": "score>0"}, {"measure": "score", "per": "subject"}])
def test_a_filter_that_nothing_passes_gives_no_rows_and_no_figure(cohort, question):
    summary = cohort.summary(**question, by="level", where="sex=other")
    assert summary.rows() == [] and "No shape has sex=other" in said(summary)
    with pytest.raises(SpineError, match="has 0"):
        summary.figure()


def test_the_figure_holds_every_number_and_users_text_as_it_is(tmp_path):
    sites = ("$a^$ <b>", "_north")
    films = [
        film(f"f{n}", f"p{n}", seed=n, site=sites[n % 2], age=40 + 9 * n, genant={"L1": n}) for n in range(4)
    ]
    with collection_of(tmp_path, *films) as study:
        summary = study.summary("genant>=1", by=["level", "site", "age:55"])
        summary.save(tmp_path / "f.svg")
        summary.save(tmp_path / "f.png", width_mm=127, dpi=100, title=False)
        with pytest.raises(SpineError, match="imported"):
            summary.save(tmp_path / "outlines.csv")
    texts = [each.text for each in ElementTree.parse(tmp_path / "f.svg").iterfind(".//{*}text")]
    assert {"site: $a^$ <b>", "site: _north", "age: under 55", "T12", "Vertebrae (%)"} <= set(texts)
    assert [texts.count(text) for text in ("1/1", "0/1", "0/0 (1)")] == [3, 1, 20]
    assert Image.open(tmp_path / "f.png").width == 500


def test_nhanes_keeps_its_design_and_says_what_it_is_no_source_for(shared_data, tmp_path):
    with Collection.create(tmp_path / "n.spine") as nhanes:
        nhanes.import_sources(
            [shared_data / "nhanes-2013" / f"{name}_H.csv.xz" for name in ("DXXL1", "DEMO")]
        )
        shape = next(nhanes.shapes())
        published = pd.read_csv(shared_data / "nhanes-2013" / "DEMO_H.csv.xz", index_col="SEQN")
        design = [shape.attributes[f"survey_{name}"] for name in ("weight", "stratum", "psu")]
        assert design == list(published.loc[int(shape.film.subject), ["WTMEC2YR", "SDMVSTRA", "SDMVPSU"]])
        assert "unweighted" in said(nhanes.summary("genant>=1"))
        assert "no source for how common spurs are" in said(nhanes.summary("superior_spur_ratio>0.05"))


def test_an_empty_collection_has_an_empty_summary_and_no_changes(empty):
    assert empty.summary("height_loss>0.2", by="level", per="subject").rows() == []
    with pytest.raises(SpineError, match="No vertebra"):
        empty.changes("film")
