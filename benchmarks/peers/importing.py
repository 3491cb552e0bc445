"""How long `import navplugin` takes in a fresh interpreter that already has numpy."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers.rows import Row

LIMIT_MS, RUNS = 50, 8
SCRIPT = "import time, numpy; began = time.thread_time(); import navplugin; print(time.thread_time() - began)"


def measure(_data: Path) -> Iterator[Row]:
    """Yield the median. The first run only compiles the bytecode, which an installed package comes with."""
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        _, *runs = (float(subprocess.check_output([sys.executable, "-c", SCRIPT], env=settings)) for _ in range(RUNS))
    yield Row("`import navplugin`, beyond numpy", 1000 * statistics.median(runs), "the limit", LIMIT_MS)
