"""A progress bar."""

import shutil
import time
from typing import TextIO

BAR_WIDTH = 30  # characters
LOG_STEP = 25  # percent between two lines, where the output is no terminal
PATIENCE = 2.0  # seconds before the time that is left is worth guessing


class ProgressBar:
    """Call it with the share that is done. On a terminal it redraws one line; in a log it writes a few."""

    def __init__(self, label: str, stream: TextIO) -> None:
        self._label, self._stream, self._is_terminal = label, stream, stream.isatty()
        self._began, self._percent, self._drawn = time.monotonic(), -1, ""

    def __call__(self, share: float) -> None:
        """Show a share from 0 to 1."""
        percent = int(100 * share)
        percent -= 0 if self._is_terminal else percent % LOG_STEP
        if percent <= self._percent:
            return
        self._percent, spent, filled = percent, time.monotonic() - self._began, percent * BAR_WIDTH // 100
        left = f", {spent * (1 - share) / share:.0f} s left" if spent > PATIENCE and 0 < share < 1 else ""
        line = f"{self._label} [{'#' * filled:-<{BAR_WIDTH}}] {percent:3}%{left}"
        if self._is_terminal:
            line = line[1 - shutil.get_terminal_size().columns :]  # a line that wraps cannot be drawn over
            self._write(f"\r{line:{len(self._drawn)}}")
            self._drawn = line
        else:
            self._write(f"{line}\n")

    def close(self) -> None:
        """Leave the cursor on a fresh line."""
        if self._drawn:
            self._write("\n")
            self._drawn = ""

    def _write(self, text: str) -> None:
        print(text, end="", file=self._stream, flush=True)
