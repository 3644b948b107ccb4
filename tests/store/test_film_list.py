from spinegui.collection import FilmEntry
from spinegui.store import film_list
from tests.making import write_picture


def names(collection, text=""):
    return [film.id for film in collection.films(text)]


def test_films_are_found_by_id_subject_or_shape(study):
    assert study.films()[0] == FilmEntry("F000", ("L1", "L2", "L3", "L4"), False)
    assert names(study, "fs001") == ["F002", "F003"]
    assert names(study, "f004_l2") == ["F004"]
    assert names(study, "%") == []


def test_the_list_follows_few_changes_and_many(study, tmp_path, monkeypatch):
    monkeypatch.setattr(film_list, "_PIECE", 2)
    assert len(study.films()) == 6
    study.import_sources(write_picture(tmp_path / "École.png"))
    assert study.films("éc") == [FilmEntry("École", (), True)]
    study.import_sources(write_picture(tmp_path / "A.png", seed=1))
    assert names(study)[:2] == ["A", "F000"]
    for name in ("A", "F001", "École"):
        study.edit.delete_film(name)
    assert names(study) == ["F000", "F002", "F003", "F004", "F005"]
