"""What can be set about a whole world."""

from dataclasses import dataclass
from numbers import Integral

from navplugin.errors import NavError, at_least, shown

MAX_SEED_BITS = 256


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What can be set about a whole world.

    Attributes:
        seed: Breaks ties between agents. The same seed and the same calls give the same run.
        search_delay: Holds every search's answer back at least this many seconds, to test how a game copes.
        lockstep: For networked games. The same calls at the same ticks then give the same state, bit for bit, in a
            `World` and in a `NavPlugin`, whatever the frame rate and however late the worker is.
    """

    seed: int = 0
    search_delay: float = 0.0
    lockstep: bool = False

    def __post_init__(self) -> None:
        """Check the values."""
        if not isinstance(self.seed, Integral) or int(self.seed).bit_length() > MAX_SEED_BITS:
            raise NavError(f"seed must be a whole number of up to {MAX_SEED_BITS} bits, not {shown(self.seed)}")
        at_least("search_delay", self.search_delay, 0)
        if not isinstance(self.lockstep, bool):
            raise NavError(f"lockstep must be True or False, not {shown(self.lockstep)}")
