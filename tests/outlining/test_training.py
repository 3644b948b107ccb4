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


def test_a_stored_network_answers_the_same_once_it_has_batch_normalisation_again(model):
    torch = pytest.importorskip("torch", reason="needs the extra `teach`")
    from spinegui.outlining.training import networks

    pictures = np.random.default_rng(0).normal(size=(2, 2, 96, 96)).astype(np.float32)
    network = networks.Network(networks.corner, model.graphs["corner"])
    network.unfold(torch.from_numpy(pictures))
    assert any(isinstance(each, torch.nn.BatchNorm2d) for each in network.modules())
    for said, stored in zip(network(torch.from_numpy(pictures)), model.run("corner", pictures), strict=True):
        assert said.detach().numpy() == pytest.approx(stored, abs=0.02)


def test_cutting_off_a_slight_spur_costs_the_corner_network_a_tip():
    torch = pytest.importorskip("torch", reason="needs the extra `teach`")
    from spinegui.outlining.training.losses import corner_loss

    plain = torch.zeros(1, 96, 96)
    plain[:, 44:, :40] = 1
    spurred = plain.clone()
    spurred[:, 44:50, 40:47] = 1
    batch = {"mask": spurred, "weight": torch.ones(1), "plain": torch.zeros(1), "hidden": torch.zeros(1)}

    def tip_loss(mask):
        cells = torch.nn.functional.pixel_unshuffle(4 * mask[:, None] - 2, 2)
        return corner_loss([cells, torch.zeros(1, 1, 6, 6)], batch)["tip"].item()

    assert tip_loss(spurred) < 0.01 and tip_loss(plain) > 0.15
