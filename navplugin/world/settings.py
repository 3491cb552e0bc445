"""What can be set about a whole world."""

from dataclasses import dataclass
from numbers import Integral

from navplugin.errors import NavError, at_least


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What can be set about a whole world.

    Attributes:
        seed: Breaks ties between agents. The same seed and the same calls give the same run.
        search_delay: Holds every search's answer back at least this many seconds, to test how a game copes.
    """

    seed: int = 0
    search_delay: float = 0.0

    def __post_init__(self) -> None:
        """Check the values."""
        if not isinstance(self.seed, Integral):
            raise NavError(f"seed must be a whole number, not {self.seed!r}")
        at_least("search_delay", self.search_delay, 0)
