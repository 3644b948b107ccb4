"""Loading, or on a first run compiling, what the first drag and the first outline would wait for."""

import gc
import subprocess
import sys

from spinegui import matching

_COMPILE = "from spinegui import matching; matching.warm_up()"


def warm_up(first_run: bool) -> None:
    """Load the kernels and the networks. It is for a worker thread."""
    if first_run:
        # Compiling and making the demo both need the GIL, so another process fills numba's cache meanwhile.
        no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        subprocess.run([sys.executable, "-P", "-c", _COMPILE], capture_output=True, creationflags=no_console)
    matching.warm_up()
    from spinegui.detecting import outlining

    outlining.warm_up()

    gc.freeze()  # As at the start: a collection that walks all of numba's objects stops the window.
