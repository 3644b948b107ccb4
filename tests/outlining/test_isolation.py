import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

WITHOUT_NETWORK = ["unshare", "--map-root-user", "--net"]


def test_outlining_opens_no_connection_and_leaves_no_device_id(lumbar, tmp_path):
    if not shutil.which("strace") or subprocess.run([*WITHOUT_NETWORK, "true"]).returncode:
        pytest.skip("needs strace, and the right to make a network namespace")
    Image.fromarray(lumbar.pixels).save(tmp_path / "film.png")
    home, log = tmp_path / "home", tmp_path / "calls"
    home.mkdir()
    # ONNX Runtime also holds its telemetry back where a variable such as CI is set.
    kept = {
        name: os.environ[name] for name in ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR") if name in os.environ
    }
    tracing = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket,execve", f"--output={log}"]
    program = [sys.executable, "-m", "spinegui", "import", "a.spine", "film.png", "--outline"]
    subprocess.run(
        [*WITHOUT_NETWORK, *tracing, *program], cwd=tmp_path, env={**kept, "HOME": home}, check=True
    )
    assert "execve" in log.read_text() and "AF_INET" not in log.read_text()
    assert not [path for path in home.rglob("*") if "onnxruntime" in str(path)]
