import pickle
import sys
import zipfile

import pytest

from spinegui.errors import InputError, SpineError
from spinegui.outlining.model import SHIPPED, Model


def test_the_shipped_model_is_three_graphs_within_15_mb():
    assert SHIPPED.stat().st_size < 15e6
    assert zipfile.ZipFile(SHIPPED).namelist() == ["finder.onnx", "outliner.onnx", "corner.onnx"]


def test_anything_else_is_refused_by_name(model, tmp_path):
    whole, graphs = model.to_bytes(), model.graphs
    swapped = Model(graphs | {"finder": graphs["outliner"], "outliner": graphs["finder"]}).to_bytes()
    no_graphs = Model(dict.fromkeys(graphs, b"text")).to_bytes()
    for data in (
        b"",
        pickle.dumps({}),
        whole[:-999],
        whole[:5000] + bytes(9) + whole[5009:],
        swapped,
        no_graphs,
    ):
        (tmp_path / "x.model").write_bytes(data)
        with pytest.raises(InputError, match=r"x\.model: This is not a spinegui model"):
            Model.load(tmp_path / "x.model")
    with pytest.raises(InputError, match="cannot be read"):
        Model.load(tmp_path / "missing")


def test_a_graph_that_refers_to_another_file_is_refused(model, tmp_path, monkeypatch):
    onnx = pytest.importorskip("onnx", reason="needs the extra `teach`")
    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(model.graphs["finder"])
    onnx.save(graph, "finder.onnx", save_as_external_data=True, location="weights")
    data = Model(model.graphs | {"finder": (tmp_path / "finder.onnx").read_bytes()}).to_bytes()
    with pytest.raises(InputError, match="not a spinegui model"):
        Model.from_bytes(data)


def test_a_runtime_that_cannot_be_loaded_is_named_as_the_cause(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(
        SpineError, match="needs ONNX Runtime, which could not be loaded: import of onnxruntime"
    ):
        Model.load(SHIPPED)


def test_a_model_of_two_networks_gets_the_shipped_corner_network(model, tmp_path):
    """As 0.2.0 wrote it, with its limit on faint edges as the zip's comment."""
    with zipfile.ZipFile(tmp_path / "earlier.model", "w") as archive:
        archive.comment = b"0.1"
        for name in ("finder", "outliner"):
            archive.writestr(f"{name}.onnx", model.graphs[name])
    assert Model.load(tmp_path / "earlier.model").graphs == model.graphs
