"""How long `import navplugin` takes in a fresh interpreter that already has numpy."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers.rows import Row

LIMIT_MS, RUNS = 50, 7
SCRIPT = "import time, numpy; began = time.thread_time(); import navplugin; print(time.thread_time() - began)"


def measure(_data: Path) -> Iterator[Row]:
    """Yield the median."""
    runs = [float(subprocess.check_output([sys.executable, "-c", SCRIPT])) for _ in range(RUNS)]
    yield Row("`import navplugin`, beyond numpy", 1000 * statistics.median(runs), "the limit", LIMIT_MS)
