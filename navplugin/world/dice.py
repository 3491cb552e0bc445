"""A seeded sequence of random numbers whose whole state is one integer."""

from dataclasses import dataclass

WORD = 2**64


@dataclass
class Dice:
    """The SplitMix64 generator, which is the same on every platform and version of Python."""

    state: int

    def roll(self) -> int:
        """Return the next 32 bits."""
        mixed = self.state = (self.state + 0x9E3779B97F4A7C15) % WORD
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % WORD
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % WORD
        return (mixed ^ mixed >> 31) >> 32

    def between(self, low: float, high: float) -> float:
        """Return a number from `low` to `high`."""
        return low + (high - low) * self.roll() / 2**32
