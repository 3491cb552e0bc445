"""Checks the arguments of standing orders, and gives them."""

from numbers import Real
from typing import TYPE_CHECKING, Any

from navplugin._kernels import FLEEING
from navplugin.errors import NavError, at_least, listed, positive, shown, time_limit, truth
from navplugin.layout.parts import Part
from navplugin.world.dice import Dice
from navplugin.world.duties.legs import anchor_of, stand
from navplugin.world.duties.state import KINDS, Anchor, Approach, Duty, Flee, Patrol, Wander
from navplugin.world.handles import _Handle
from navplugin.world.orders import Order
from navplugin.world.places import MAX_PLACES, Goal, PlaceLike, one_or_more

if TYPE_CHECKING:
    from navplugin.world.agents import Agent

WANDER_WITHIN = 10.0  # round a point, unless the game says otherwise


def give(agent: "Agent", duty: Duty) -> Order:
    """Replace an agent's order with a duty. A game may do that every frame, so it keeps what it can of its walk."""
    roster, had_target = agent._world._roster, agent._target is not None
    old, order, due = roster.duties.get(agent), agent._begin(KINDS[type(duty)], None), None
    if isinstance(duty, Flee) and isinstance(old, Flee):
        duty.is_walking, duty.aim, due = old.is_walking, old.aim, old.due
    elif isinstance(duty, Flee) or had_target:
        stand(agent)
    if isinstance(duty, Flee):
        agent._steering().set_style(FLEEING, 0.0, 0.0, (0.0, 0.0), False)
    roster.assign(agent, duty, due)
    return order


def wait_range(wait: Any) -> tuple[float, float]:
    """Return seconds, or a pair of them, as the least and the most."""
    pair = [wait, wait] if isinstance(wait, Real) or not hasattr(wait, "__iter__") else listed("wait", wait, 2)
    if len(pair) < 2:
        raise NavError(f"wait must be seconds, or a pair of the least and the most, not {shown(wait)}")
    least = at_least("wait", pair[0], 0)
    return least, at_least("the most of wait", pair[1], least)


def new_dice(agent: "Agent") -> Dice:
    """Return a sequence for one duty, so that no agent's draws depend on another's."""
    dice = agent._world._dice
    return Dice(dice.roll() << 32 | dice.roll())


def patrol(agent: "Agent", places: Any, wait: Any, patience: float, back_and_forth: bool) -> Order:
    """Give `Agent.patrol`."""
    posts: list[Anchor] = []
    for place in listed("the posts", places, MAX_PLACES):
        posts.append(anchor_of(agent._goal(place, posts[-1].point[2] if posts else None)))
    if len(posts) < 2:
        raise NavError(f"a patrol needs two or more posts, not {len(posts)}")
    wait, patience = wait_range(wait), time_limit("patience", patience)
    back_and_forth = truth("back_and_forth", back_and_forth)
    duty = Patrol(posts=posts, wait=wait, patience=patience, back_and_forth=back_and_forth, dice=new_dice(agent))
    return give(agent, duty)


def wander(agent: "Agent", around: PlaceLike | None, within: float | None, wait: Any, patience: float) -> Order:
    """Give `Agent.wander`."""
    here = agent._crossing.end if agent._crossing else agent.position
    home = Anchor(here) if around is None else anchor_of(agent._goal(around))
    usual = None if isinstance(around, str | Part) else WANDER_WITHIN
    within = usual if within is None else positive("within", within)
    wait, patience = wait_range(wait), time_limit("patience", patience)
    return give(agent, Wander(home=home, within=within, wait=wait, patience=patience, dice=new_dice(agent)))


def approach(agent: "Agent", goal: Goal, patience: float) -> Order:
    """Give a partial `Agent.go_to`."""
    return give(agent, Approach(goal=anchor_of(goal), patience=patience))


def flee(agent: "Agent", threats: Any, distance: float) -> Order:
    """Give `Agent.flee`. Everything is checked before any node is given a body."""
    world, given, distance = agent._world, one_or_more("the threats", threats), positive("distance", distance)
    world._catch_up()
    height = agent.position[2]
    points = [world._where("a threat", each, 0.0, height) for each in given]
    if any(map(agent._is, given)):
        raise NavError("a threat must be a place, a body or another agent, and not the agent that flees")
    found = [world._in_layout(each, is_target=True) for each in given]
    handles = dict.fromkeys(each for each in found if isinstance(each, _Handle))
    spots = [Anchor(point) for each, point in zip(found, points, strict=True) if not isinstance(each, _Handle)]
    return give(agent, Flee(threats=list(handles), spots=spots, distance=distance))
