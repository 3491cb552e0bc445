"""Checks restored standing orders and pauses, as the calls that gave them did."""

from navplugin.errors import positive, time_limit
from navplugin.world.agents import Agent
from navplugin.world.duties.giving import wait_range
from navplugin.world.duties.rounds import post_number
from navplugin.world.duties.state import Approach, Duty, Flee, Patrol, Wander
from navplugin.world.handles import _Handle
from navplugin.world.saving.crowd_checks import require
from navplugin.world.world import World


def watched_by(agent: Agent) -> list[_Handle]:
    """Return those whose removal an agent must hear of."""
    duty = agent._world._roster.duties.get(agent)
    return [*([agent._target] if agent._target else []), *(duty.threats if isinstance(duty, Flee) else [])]


def check_roster(world: World) -> None:
    """Refuse duties that nobody has, or that could not be carried out."""
    roster = world._roster
    require(set(world.agents).issuperset([*roster.duties, *roster.pauses, *roster.gazes]), "a removed agent has a duty")
    for pause in roster.pauses.values():
        time_limit("patience", pause.patience)
    for agent, duty in roster.duties.items():
        require(agent.order and not agent._target, "a duty is not its agent's order")
        _check_duty(duty)


def _check_duty(duty: Duty) -> None:
    if isinstance(duty, Patrol | Wander | Approach):
        time_limit("patience", duty.patience)
    if isinstance(duty, Patrol | Wander):
        wait_range(duty.wait)
    match duty:
        case Patrol():
            require(len(duty.posts) > 1, "a patrol has too few posts")
            others = set(range(len(duty.posts))) - {post_number(duty)}
            require(len(others.intersection(duty.tried)) == len(duty.tried), "a patrol has no post left to try")
        case Wander() if duty.within is not None:
            positive("within", duty.within)
        case Flee():
            positive("distance", duty.distance)
            require(duty.threats or duty.spots, "a flight is from nothing")
