"""The crowd's fixed time step, and the slots into which a plan's window is cut."""

from typing import Final

from navplugin.native.dialect import Readable

TICK_RATE: Final[Readable[int]] = 30  # ticks a second: at this rate a change of direction looks like a curve
TICK: Final = 1.0 / TICK_RATE
SLOT_TICKS: Final = 6  # a plan is a straight move for each slot of this many ticks
SLOT: Final = SLOT_TICKS * TICK
SLOTS: Final = 11  # in a plan's window
