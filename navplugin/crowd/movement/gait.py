"""How fast an agent seems to walk, steadied so that its animation does not flicker."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.native.dialect import Ref, kernel, ref

PACE_EASE: Final = 0.3  # the share of a change of speed that shows in each tick
SETS_OFF: Final = 0.2  # of its top speed: at this it starts to walk,
STANDS: Final = 0.06  # and below this it stands again
WALK_TICKS: Final = 9  # the least that a walk lasts,
STAND_TICKS: Final = 6  # and a stand


@kernel
def note_pace(agent: Ref[CrowdAgent], speed: float) -> None:
    """Note how fast an agent has walked in the tick that has just ended."""
    gait = ref(agent.gait)
    gait.pace += (speed - gait.pace) * PACE_EASE
    gait.hold = max(gait.hold - 1, 0)
    is_walking = gait.pace > (STANDS if gait.is_walking else SETS_OFF) * agent.speed
    if is_walking != gait.is_walking and gait.hold == 0:
        gait.is_walking, gait.hold = is_walking, WALK_TICKS if is_walking else STAND_TICKS
