from spinegui import Collection
from tests.safekeeping.test_backups import flip_a_bit


def test_damage_is_found_and_a_backup_restored(run, study):
    outline = study.shape("F003_L2").outline.tobytes()
    study.close()
    assert "is sound" in run("check study.spine").output
    run("backup study.spine monday.spine")
    assert "exists already" in run("backup study.spine monday.spine", 1).output
    flip_a_bit(study.path, outline[:80])
    assert "F003_L2" in run("check study.spine", 1).output
    assert "not backed up" in run("backup study.spine monday.spine --replace", 1).output
    assert "study-before-restoring.spine" in run("restore study.spine monday.spine").output
    run("check study.spine")


def test_grades_come_back_from_a_pack(run, study):
    output = run("pack study.spine out.spine --without-picture F001").output
    assert "40 shapes on 10 films, 9 with a picture" in output and "Lettering" in output
    with Collection.open("out.spine") as pack:
        pack.grades.set([study.coded("F002_L3")], "inferior", "CD", type="traction")
    run("grades study.spine out.spine")
    assert study.shape("F002_L3").attributes["inferior_type"] == "traction"


def test_an_encoding_and_wildcards_reach_sources_and_metadata(run, tmp_path):
    rows = "".join(f"а,{x},{y}\n" for x, y in [(0, 0), (9, 0), (9, 7), (0, 7)])
    (tmp_path / "outlines.csv").write_text(f"shape_id,x,y\n{rows}", "koi8-r")
    (tmp_path / "meta.csv").write_text("shape_id,site\nа,б\n", "koi8-r")
    run("import a.spine out*.csv --metadata m?ta.csv --facing right --encoding koi8-r")
    with Collection.open("a.spine") as imported:
        assert imported.shape("а").attributes == {"site": "б"}
    assert "no file or folder *.tsv" in run("import a.spine --metadata *.tsv", 1).output
