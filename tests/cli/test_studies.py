import csv
import io

from tests.study.cohorts import collection_of, film


def test_a_summary_goes_to_standard_output_and_its_remarks_beside_it(run, study, tmp_path):
    outcome = run("summary study.spine --count 'age>=50' level=L1,L2 --by sex age:50 --per subject")
    expected = study.summary(["age>=50", "level=L1,L2"], by=["sex", "age:50"], per="subject")
    header, *rows = csv.reader(io.StringIO(outcome.stdout))
    assert header == ["sex", "age", "n", "count", "share", "low", "high", "missing"]
    assert rows == [["" if cell is None else str(cell) for cell in row] for row in expected.rows()]
    assert "(simulated)" in outcome.stderr and "nobody counts twice" in outcome.stderr
    run("summary --measure wedge_ratio --by level study.spine -o m.csv -o m.pdf")
    assert (tmp_path / "m.csv").read_text().startswith("level,n,mean,sd,median,low,high,missing\nL1,5,")
    assert (tmp_path / "m.pdf").read_bytes().startswith(b"%PDF")
    assert "'4o'" in run("summary study.spine --count sex=male --by age:4o", status=1).stderr
    assert "--count FILTER or --measure" in run("summary study.spine --by level", status=2).stderr


def test_a_summary_refuses_a_title_together_with_none(run, study, tmp_path):
    outcome = run("summary study.spine --count sex=male --title Men --no-title -o m.pdf", status=2)
    assert "not both" in outcome.stderr and not (tmp_path / "m.pdf").exists()


def test_changes_writes_a_table_and_reports_levels_that_disagree(run, tmp_path):
    later = film("b", "p", ["L1", "L2", "L3"], labels={"L1": "L2", "L2": "L3", "L3": "L4"}, turn=4, year=2024)
    collection_of(tmp_path, film("a", "p", year=2019), later).close()
    assert "L1 on a is L2 on b" in run("changes study.spine c.csv --order year").stderr
    assert (tmp_path / "c.csv").read_text().splitlines()[1].startswith("p,L2,a_L1,b_L1,2019,2024,")
    assert "'yaer'" in run("changes study.spine d.csv --order yaer", status=1).stderr
    assert not (tmp_path / "d.csv").exists()
