"""A simulation's time."""

from dataclasses import dataclass

from navplugin._kernels import TICK


@dataclass(eq=False, repr=False)
class Clock:
    """Whole ticks, and the share of the next that has been shown."""

    ticks: int = 0
    share: float = 0.0

    @property
    def time(self) -> float:
        """In seconds."""
        return (self.ticks + self.share) * TICK
