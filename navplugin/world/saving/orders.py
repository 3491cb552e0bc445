"""Orders in the lasting state: each as the call that would give it again."""

from collections.abc import Callable
from typing import Any

from navplugin.errors import NavError, Xyz, shown
from navplugin.world.agents import Agent
from navplugin.world.duties.legs import anchor_of, place_of
from navplugin.world.duties.state import Anchor, Approach, Flee, Patrol, Wander
from navplugin.world.saving.crowd_checks import MOST
from navplugin.world.saving.tables import Table, finite_or_none


def describe_order(agent: Agent, carried: Callable[[Xyz], Xyz]) -> dict[str, Any] | None:
    """Return an agent's order, if it has one."""
    roster, traveller = agent._world._roster, agent._traveller

    def place(anchor: Anchor) -> str | Xyz | None:
        return anchor.place if place_of(agent._world, anchor) else carried(anchor.point)

    def go_to(goal: Anchor, patience: float, *, partial: bool = False) -> dict[str, Any]:
        manner = {"partial": partial, "heading": agent._steering().final_heading()}
        return {"kind": "go_to", "goal": place(goal), "patience": finite_or_none(patience), **manner}

    match duty := roster.duties.get(agent):
        case Patrol():
            posts = {"places": list(map(place, duty.posts)), "back_and_forth": duty.back_and_forth, "turn": duty.turn}
            return {"kind": "patrol", **posts, "wait": duty.wait, "patience": finite_or_none(duty.patience)}
        case Wander():
            home = {"around": place(duty.home), "within": duty.within}
            return {"kind": "wander", **home, "wait": duty.wait, "patience": finite_or_none(duty.patience)}
        case Flee():
            threats = {"threats": [each.id for each in duty.threats], "places": list(map(place, duty.spots))}
            return {"kind": "flee", **threats, "distance": duty.distance}
        case Approach():
            return go_to(duty.goal, duty.patience, partial=True)
    if agent._target and (pursuit := agent._pursuit):
        if pursuit.kind == "follow":
            return {
                "kind": "follow",
                "target": agent._target.id,
                "distance": pursuit.distance,
                "offset": pursuit.offset,
            }
        return {"kind": "chase", "target": agent._target.id, "reach": pursuit.distance, "flank": pursuit.flanks}
    if agent.order and (pause := roster.pauses.get(agent)) and pause.goal:
        return go_to(pause.goal, pause.patience)
    return go_to(anchor_of(traveller.destination), traveller.patience) if traveller.destination else None


def describe_gaze(agent: Agent, carried: Callable[[Xyz], Xyz]) -> int | Xyz | None:
    """Return the id or the point of what an agent has been told to face, if anything."""
    faced = agent._world._roster.gazes.get(agent)
    return carried(faced.point) if isinstance(faced, Anchor) else faced.id if faced else None


def give_order(agent: Agent, order: Table) -> None:
    """Give an agent an order that `describe_order` returned."""
    world, take = agent._world, order.take
    match take("kind"):
        case "go_to":
            heading = take("heading") if "heading" in order else None
            agent.go_to(take("goal"), patience=order.limit("patience"), partial=take("partial"), heading=heading)
        case "chase":
            agent.chase(world[take("target")], reach=take("reach"), flank="flank" in order and take("flank"))
        case "follow":
            offset = take("offset") if "offset" in order else None
            agent.follow(world[take("target")], distance=take("distance"), offset=offset)
        case "flee":
            threats = [world[each] for each in take("threats", list)]
            agent.flee(threats + take("places", list), distance=take("distance"))
        case "wander":
            agent.wander(take("around"), within=take("within"), wait=take("wait"), patience=order.limit("patience"))
        case "patrol":
            pace = {"wait": take("wait"), "back_and_forth": take("back_and_forth"), "patience": order.limit("patience")}
            agent.patrol(take("places"), **pace)
            if isinstance(duty := world._roster.duties[agent], Patrol):
                duty.turn = order.count("turn", MOST)
        case kind:
            raise NavError(f"there is no such order as {shown(kind)}")
