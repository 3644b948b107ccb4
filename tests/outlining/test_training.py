import numpy as np
import pytest

from spinegui.outlining import layout
from spinegui.outlining.model import Model
from spinegui.outlining.training.samples import finder_sample, outliner_sample
from spinegui.simulation.scenes import simulate_scene


def test_the_shipped_model_agrees_with_the_answers_of_training_samples(model):
    """So the samples, their mirroring included, are still what the shipped networks were trained on."""
    rng, facings, overlaps = np.random.default_rng(0), [], []
    for seed in range(8):
        scene = simulate_scene((77, seed), (272, 416), 34)
        sample = finder_sample(scene, scene, rng)
        said, core = model.run("finder", sample["picture"][None])[0][0], sample["answers"][layout.CORE] == 1
        facings.extend((said[layout.RIGHT, core] > 0) == sample["answers"][layout.RIGHT, core])
        sample = outliner_sample(scene := simulate_scene((78, seed), (224, 400), 66), scene, rng)
        if sample["verdict"] == layout.WHOLE:
            mask, right = (
                model.run("outliner", sample["picture"][None])[0][0, 0] > 0,
                sample["mask"][::2, ::2] > 0.5,
            )
            overlaps.append((mask & right).sum() / (mask | right).sum())
    assert len(facings) > 100 and np.mean(facings) > 0.9 and np.median(overlaps) > 0.88


def test_the_training_script_gives_the_same_weights_twice_and_onnx_computes_what_pytorch_does(
    tmp_path, monkeypatch
):
    torch = pytest.importorskip("torch", reason="needs the extra `teach`")
    from scripts import train_networks
    from spinegui.outlining.training import networks

    monkeypatch.setattr(train_networks, "BATCH", {"finder": 3})
    monkeypatch.setattr(train_networks, "VALIDATION_BATCHES", 1)
    monkeypatch.setattr(train_networks, "FIRST_SCENES", 2)
    graphs = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        train_networks.train("finder", folder, 1)
        graphs.append((folder / "finder.onnx").read_bytes())
    assert graphs[0] == graphs[1]

    trained = networks.Network(networks.finder).eval()
    trained.load_state_dict(torch.load(tmp_path / "a" / "finder.checkpoint")["network"])
    pictures = np.random.default_rng(0).normal(size=(1, 1, 64, 96)).astype(np.float32)
    [written] = Model({"finder": graphs[0]}).run("finder", pictures)
    for network in (trained, networks.Network(networks.finder, graphs[0])):
        assert network(torch.from_numpy(pictures))[0].detach().numpy() == pytest.approx(written, abs=0.005)
