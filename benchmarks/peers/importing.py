"""How long `import navplugin` takes in a fresh interpreter that already has numpy."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers.rows import LIMIT, Row

LIMIT_MS, WORLD_LIMIT_MS, RUNS = 50, 60, 8
SCRIPT = "import time, numpy; began = time.thread_time(); {}; print(time.thread_time() - began)"


def median_ms(statement: str) -> float:
    """Time an import. The first run only compiles the bytecode, which an installed package comes with."""
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        command = [sys.executable, "-c", SCRIPT.format(statement)]
        _, *runs = (float(subprocess.check_output(command, env=settings)) for _ in range(RUNS))
    return 1000 * statistics.median(runs)


def measure(_data: Path) -> Iterator[Row]:
    """Yield the time for the package, which has the layout; and with the world, which it imports on first use."""
    yield Row("`import navplugin`, beyond numpy", median_ms("import navplugin"), LIMIT, LIMIT_MS)
    yield Row("The same, with `World`", median_ms("from navplugin import World"), LIMIT, WORLD_LIMIT_MS)
