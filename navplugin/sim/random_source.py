"""A seeded sequence of random numbers whose whole state is one integer."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from navplugin.errors import NavError, at_least, listed, shown

WORD = 2**64


@dataclass(eq=False, repr=False)
class RandomSource:
    """The SplitMix64 generator, which is the same on every platform and version of Python."""

    state: int

    def bits(self) -> int:
        """Return the next 32 bits."""
        mixed = self.state = (self.state + 0x9E3779B97F4A7C15) % WORD
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % WORD
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % WORD
        return (mixed ^ mixed >> 31) >> 32

    def between(self, low: float, high: float) -> float:
        """Return a number from `low` to `high`."""
        return low + (high - low) * self.bits() / 2**32

    def fork(self) -> "RandomSource":
        """Return a sequence for one behaviour, so that no agent's draws depend on another's."""
        return RandomSource(self.bits() << 32 | self.bits())


def wait_range(wait: Any) -> tuple[float, float]:
    """Return seconds, or a pair of them, as the least and the most to draw between."""
    pair = [wait, wait] if isinstance(wait, Real) or not hasattr(wait, "__iter__") else listed("wait", wait, 2)
    if len(pair) < 2:
        raise NavError(f"wait must be seconds, or a pair of the least and the most, not {shown(wait)}")
    least = at_least("wait", pair[0], 0)
    return least, at_least("the most of wait", pair[1], least)
