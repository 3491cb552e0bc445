"""Checks the arguments of an agent's orders, and only then gives them."""

from numbers import Real
from typing import Any

from navplugin._kernels import hypot
from navplugin.errors import NavError, at_least, listed, number, positive, shown, time_limit, truth
from navplugin.layout.parts import Part
from navplugin.sim.behaviours.approach import Approach
from navplugin.sim.behaviours.flee import Flee
from navplugin.sim.behaviours.patrol import Patrol
from navplugin.sim.behaviours.wander import Wander
from navplugin.sim.outcomes import Order
from navplugin.sim.places import MAX_PLACES, Anchor, PlaceLike, anchor_of, one_or_more
from navplugin.sim.random_source import wait_range
from navplugin.sim.records import AgentRecord, Pursuit, Record
from navplugin.world.handles import Handle, Resolver

WANDER_WITHIN = 10.0  # round a point, unless the game says otherwise


class OrderGiver:
    """Has a method for each of `Agent`'s orders, with the same arguments."""

    def __init__(self, resolver: Resolver, agent: AgentRecord) -> None:
        resolver.live(agent)
        self._resolver, self._agent, self._sim, self._orders = resolver, agent, resolver.sim, resolver.sim.orders

    def go_to(self, place: PlaceLike, patience: float, partial: bool, heading: float | None) -> Order:
        """Give `Agent.go_to`."""
        goal, patience = self._resolver.goal_for(self._agent, place), time_limit("patience", patience)
        heading = None if heading is None else number("heading", heading)
        if truth("partial", partial):
            order = self._orders.give(self._agent, Approach(goal=anchor_of(goal), patience=patience))
        else:
            order = self._orders.go_to(self._agent, goal, patience)
        self._orders.steering(self._agent).set_final_heading(heading)
        return order

    def chase(self, target: Any, reach: float, flank: bool) -> Order:
        """Give `Agent.chase`."""
        pursuit = Pursuit("chase", at_least("reach", reach, 0), None, truth("flank", flank))
        return self._orders.pursue(self._agent, self._resolver.target_for(self._agent, target), pursuit)

    def follow(self, target: Any, distance: float, offset: Any) -> Order:
        """Give `Agent.follow`."""
        distance, place = at_least("distance", distance, 0), None if offset is None else checked_offset(offset)
        leader = self._resolver.target_for(self._agent, target)
        if place and (distance := hypot(*place)) < (touch := self._agent.radius + leader.radius):
            raise NavError(f"the offset is {distance:g} from the leader's centre, but the two touch at {touch:g}")
        return self._orders.pursue(self._agent, leader, Pursuit("follow", distance, place))

    def face(self, given: Any) -> None:
        """Give `Agent.face`."""
        if self._resolver.stands_for(given, self._agent):
            raise NavError("an agent cannot face itself")
        faced: Record | Anchor | None = None
        if isinstance(found := self._resolver.as_target(given), Handle):
            faced = self._resolver.target_for(self._agent, found)
        elif given is not None:
            if not isinstance(given, str | Part) and not hasattr(given, "__len__"):
                raise NavError(f"an agent can face an agent, a body, a place or None, not {shown(given)}")
            faced = Anchor(self._resolver.where("the point to face", given, 0.0, self._height()))
        self._orders.face(self._agent, faced)

    def flee(self, threats: Any, distance: float) -> Order:
        """Give `Agent.flee`. Everything is checked before any node is given a body."""
        resolver, given, distance = self._resolver, one_or_more("the threats", threats), positive("distance", distance)
        height = self._height()
        points = [resolver.where("a threat", each, 0.0, height) for each in given]
        if any(resolver.stands_for(each, self._agent) for each in given):
            raise NavError("a threat must be a place, a body or another agent, and not the agent that flees")
        found = [resolver.record_of(resolver.as_target(each)) for each in given]
        spots = [Anchor(point) for each, point in zip(found, points, strict=True) if each is None]
        flee = Flee(threats=list(dict.fromkeys(filter(None, found))), spots=spots, distance=distance)
        return self._orders.give(self._agent, flee)

    def patrol(self, places: Any, wait: Any, back_and_forth: bool, patience: float) -> Order:
        """Give `Agent.patrol`."""
        posts: list[Anchor] = []
        for place in listed("the posts", places, MAX_PLACES):
            posts.append(anchor_of(self._resolver.goal_for(self._agent, place, posts[-1].point[2] if posts else None)))
        if len(posts) < 2:
            raise NavError(f"a patrol needs two or more posts, not {len(posts)}")
        wait, patience, turns = (
            wait_range(wait),
            time_limit("patience", patience),
            truth("back_and_forth", back_and_forth),
        )
        patrol = Patrol(posts=posts, wait=wait, patience=patience, back_and_forth=turns, random=self._sim.random.fork())
        return self._orders.give(self._agent, patrol)

    def wander(self, around: PlaceLike | None, within: float | None, wait: Any, patience: float) -> Order:
        """Give `Agent.wander`."""
        agent = self._agent
        here = agent.transit.end if agent.transit else self._sim.registry.position(agent)
        home = Anchor(here) if around is None else anchor_of(self._resolver.goal_for(agent, around))
        usual = None if isinstance(around, str | Part) else WANDER_WITHIN
        within = usual if within is None else positive("within", within)
        wait, patience = wait_range(wait), time_limit("patience", patience)
        wander = Wander(home=home, within=within, wait=wait, patience=patience, random=self._sim.random.fork())
        return self._orders.give(agent, wander)

    def _height(self) -> float:
        self._resolver.catch_up()
        return self._sim.registry.position(self._agent)[2]


def checked_offset(given: Any) -> tuple[float, float]:
    """Return a place in a formation."""
    pair = [] if isinstance(given, str | Real) or not hasattr(given, "__iter__") else listed("offset", given, 3)
    if len(pair) != 2:
        raise NavError(f"offset must be two numbers, (right, ahead), not {shown(given)}")
    return number("the offset to the right", pair[0]), number("the offset ahead", pair[1])
