"""Checks and gives the orders that go after a target, and tells an agent what to face."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from navplugin._kernels import CHASING, FOLLOWING, HUNTING, IN_FORMATION, NOBODY
from navplugin.errors import NavError, at_least, listed, number, shown, truth
from navplugin.layout.parts import Part
from navplugin.world.duties.state import Anchor
from navplugin.world.handles import _Handle
from navplugin.world.orders import Order, OrderKind

if TYPE_CHECKING:
    from navplugin.world.agents import Agent


class Pursuit(NamedTuple):
    """How an agent goes after its target."""

    kind: OrderKind
    distance: float  # a chase's is from rim to rim, and a follower's from centre to centre
    offset: tuple[float, float] | None = None
    flanks: bool = False


def chase(agent: "Agent", target: Any, reach: float, flank: bool) -> Order:
    """Give `Agent.chase`."""
    pursuit = Pursuit("chase", at_least("reach", reach, 0), None, truth("flank", flank))
    return begin_pursuit(agent, agent._checked_target(target), pursuit)


def follow(agent: "Agent", target: Any, distance: float, offset: Any) -> Order:
    """Give `Agent.follow`."""
    distance, place = at_least("distance", distance, 0), None if offset is None else offset_of(offset)
    leader = agent._checked_target(target)
    if place and (distance := math.hypot(*place)) < (touch := agent.radius + leader.radius):
        raise NavError(f"the offset is {distance:g} from the leader's centre, but the two touch at {touch:g}")
    return begin_pursuit(agent, leader, Pursuit("follow", distance, place))


def offset_of(given: Any) -> tuple[float, float]:
    """Return a place in a formation."""
    pair = [] if isinstance(given, str | Real) or not hasattr(given, "__iter__") else listed("offset", given, 3)
    if len(pair) != 2:
        raise NavError(f"offset must be two numbers, (right, ahead), not {shown(given)}")
    return number("the offset to the right", pair[0]), number("the offset ahead", pair[1])


def begin_pursuit(agent: "Agent", target: _Handle, pursuit: Pursuit) -> Order:
    """Replace an agent's order. A follower that is told the same again, as a game may do every frame, carries on."""
    carries_on = pursuit.kind == "follow" and agent._target is target and agent._pursuit == pursuit
    order, agent._pursuit = agent._begin(pursuit.kind, target), pursuit
    touch = agent.radius + target.radius
    reach = pursuit.distance if pursuit.kind == "chase" else max(pursuit.distance - touch, 0.0)
    style = HUNTING if pursuit.kind == "chase" else IN_FORMATION if pursuit.offset else FOLLOWING
    agent._steering().set_style(style, reach, touch + reach, pursuit.offset or (0.0, 0.0), pursuit.flanks)
    if not carries_on:
        run_after(agent)
        agent._world._roster.shelve(agent)
    return order


def run_after(agent: "Agent") -> None:
    """Send an agent after its target, under the order that it has."""
    assert agent._target
    agent._world._table.begin_order(agent._row, CHASING, math.inf, agent._target._row)
    agent._world._router.send_after(agent._traveller, agent._target._row)


def face(agent: "Agent", given: Any) -> None:
    """Give `Agent.face`."""
    world, steering = agent._world, agent._steering()
    if agent._is(given):
        raise NavError("an agent cannot face itself")
    faced: _Handle | Anchor | None = None
    if isinstance(found := world._in_layout(given, is_target=True), _Handle):
        faced = agent._checked_target(found)
    elif given is not None:
        if not isinstance(given, str | Part) and not hasattr(given, "__len__"):
            raise NavError(f"an agent can face an agent, a body, a place or None, not {shown(given)}")
        world._catch_up()
        faced = Anchor(world._where("the point to face", given, 0.0, agent.position[2]))
    if isinstance(old := world._roster.gazes.pop(agent, None), _Handle):
        del old._watchers[agent]
    if isinstance(faced, _Handle):
        faced._watchers[agent] = None
    if faced:
        world._roster.gazes[agent] = faced
    steering.face(
        faced._row if isinstance(faced, _Handle) else NOBODY, faced.point if isinstance(faced, Anchor) else None
    )
