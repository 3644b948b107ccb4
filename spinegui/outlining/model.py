"""A model: the three networks, as one zip file of ONNX graphs. It holds data only."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from spinegui.errors import InputError, SpineError
from spinegui.outlining import layout
from spinegui.records import Array

SHIPPED = Path(__file__).with_name("shipped.model")

_CHANNELS = {"finder": [layout.FINDER_CHANNELS], "outliner": [1, 4, 3], "corner": [4, 1]}
"""Of each network's outputs."""
_MAX_BYTES = 100_000_000
_NO_MODEL = "This is not a spinegui model, or it is damaged. A model is the file that `spinegui teach --output` writes."


class Model:
    """Any number of threads may run it at once."""

    def __init__(self, graphs: Mapping[str, bytes]) -> None:
        self.graphs = dict(graphs)

    @staticmethod
    @cache
    def shipped() -> Model:
        return Model.load(SHIPPED)

    @classmethod
    def load(cls, path: Path) -> Model:
        try:
            return cls._unzipped(path)
        except OSError as error:
            raise InputError(f"The model {path} cannot be read: {error.strerror}.") from None
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        return cls._unzipped(io.BytesIO(data))

    @classmethod
    def _unzipped(cls, file: Path | io.BytesIO) -> Model:
        _runtime()  # Its failure is no fault of the file.
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                    raise InputError(_NO_MODEL)
                graphs = {Path(entry).stem: archive.read(entry) for entry in archive.namelist()}
            if "corner" not in graphs:  # A model taught with 0.2.0 has only the other two.
                graphs["corner"] = cls.shipped().graphs["corner"]
            # A tensor that is kept in another file names it under this key, and would be read from there.
            if any(b"location" in graph for graph in graphs.values()):
                raise InputError(_NO_MODEL)
            model = cls(graphs)
            if {name: model._channels(name) for name in graphs} == _CHANNELS:
                return model
        except OSError:
            raise
        except Exception:  # ONNX Runtime's errors have no common base.
            pass
        raise InputError(_NO_MODEL)

    def to_bytes(self) -> bytes:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, graph in self.graphs.items():
                archive.writestr(zipfile.ZipInfo(f"{name}.onnx"), graph)
        return data.getvalue()

    def run(self, name: str, pictures: Array) -> list[Array]:
        """Runs a network, on one core, on (n, channels, h, w) float32 pictures. Each output has four axes too."""
        return self._sessions[name].run(None, {"pictures": pictures})

    def _channels(self, name: str) -> list[int]:
        blank = np.zeros((1, layout.INPUTS[name], 32, 32), np.float32)
        return [output.shape[1] for output in self.run(name, blank)]

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        # Our own threads share out the work, the preparing of pictures included.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        return {
            name: onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            for name, graph in self.graphs.items()
        }


def _runtime() -> ModuleType:
    """Imports ONNX Runtime with its telemetry off, which only a variable that is set beforehand ensures."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        raise SpineError(f"Outlining needs ONNX Runtime, which could not be loaded: {error}") from None
    onnxruntime.disable_telemetry_events()
    return onnxruntime
