"""Links that are joined by places too small to pass on are one bottleneck, which runs one way at a time."""

from collections.abc import Sequence

from navplugin.sim.records import AgentRecord
from navplugin.sim.stages import Stage

STONE_RADII = 4.0  # a shorter walk between two links may leave no room to pass


def chain_ahead(agent: AgentRecord) -> Sequence[Stage]:
    """Return the stages that an agent must cross before there is room to pass."""
    stages = agent.stages_ahead
    roomy = (index for index, each in enumerate(stages) if each.line.length() >= STONE_RADII * agent.radius)
    return stages[: next(roomy, len(stages)) + 1]


def comes_against(chain: Sequence[Stage], other: AgentRecord) -> bool:
    """Say whether another is on a chain's links, or heads for one, the other way."""
    return any(
        each.link is first.link and each.is_forward != first.is_forward
        for first in other.stages_ahead[:1]
        for each in chain
    )


def is_within(chain: Sequence[Stage], other: AgentRecord) -> bool:
    """Say whether another has entered a chain from its far end."""
    return comes_against(chain if other.transit else chain[:-1], other)
