"""Group orders: many agents sent to one point, or spread over a room."""

from collections.abc import Iterable

from navplugin.errors import NavError, listed, point, time_limit
from navplugin.layout.parts import Part
from navplugin.sim.behaviours.spread import Group, Spread
from navplugin.sim.outcomes import Order
from navplugin.sim.places import Goal, PlaceLike, named_place
from navplugin.world.agents import Agent
from navplugin.world.handles import Resolver

MAX_GROUP = 100_000


def send_group(resolver: Resolver, agents: Iterable[Agent], destination: PlaceLike, patience: float) -> list[Order]:
    """Check everything, and only then give each agent its order."""
    resolver.catch_up()
    destination, given = resolver.in_layout(destination), listed("agents", agents, MAX_GROUP)
    group = [resolver.agent_record_of(each, "a group must be agents of this world") for each in given]
    if len(set(group)) < len(group):
        raise NavError("an agent is in the group more than once")
    patience = time_limit("patience", patience)
    orders = resolver.sim.orders
    if isinstance(destination, str | Part):
        shared = Group.bound_for(named_place(resolver.sim.layout, destination), group, orders.behaviours)
        return [orders.give(agent, Spread(group=shared, patience=patience)) for agent in group]
    point("the destination", destination)
    goals: dict[tuple[float, float], Goal] = {}  # by radius and height
    given_orders = []
    for agent in group:
        key = agent.radius, resolver.height_of(agent)
        goal = goals[key] = goals.get(key) or resolver.goal_for(agent, destination)
        given_orders.append(orders.go_to(agent, goal, patience))
    return given_orders
