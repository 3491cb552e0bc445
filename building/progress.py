"""Shows how far a build has come. pip hides what a build prints, so the stage goes to `run.py` through a file."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

STAGE_FILE = "NAVPLUGIN_STAGE_FILE"  # the variable that names it
GLANCE_SECONDS = 0.2
REMINDER_SECONDS = 15.0


def begin_stage(stage: str) -> None:
    """Say what the build does next."""
    if STAGE_FILE in os.environ:
        Path(os.environ[STAGE_FILE]).write_text(stage, encoding="utf-8")


def call_with_progress(command: Sequence[str | Path]) -> int:
    """Run a command and return its exit status. Print the time at each stage of a build, and now and then between."""
    began = time.monotonic()
    shown, shown_at = "", began
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stage")
        file.touch()
        with subprocess.Popen(command, stdout=sys.stderr, env=os.environ | {STAGE_FILE: str(file)}) as process:
            while process.poll() is None:
                time.sleep(GLANCE_SECONDS)
                stage, now = file.read_text(encoding="utf-8") or shown, time.monotonic()
                if stage != shown or now - shown_at >= REMINDER_SECONDS:
                    print(f"{now - began:5.0f} s  {stage if stage != shown else '...'}", file=sys.stderr, flush=True)
                    shown, shown_at = stage, now
    return process.returncode
