"""Keeps how each agent's or body's node sits on it, so that a loaded game need only hand over the node."""

from typing import Any

from navplugin.errors import NavError, number, shown
from navplugin.world.handles import NodeOptions
from navplugin.world.saving.tables import Table
from navplugin.world.world import World

KEY = "nodes"


def node_options_of(world: World) -> dict[str, Any]:
    """Return the part of the lasting state that is about nodes."""
    handles = (*world.agents, *world.bodies)
    return {KEY: [{"id": each.id, **each._node_options._asdict()} for each in handles if each._node_options]}


def with_node_options(world: World, state: Table) -> World:
    """Give a loaded world's agents and bodies the options that their nodes had, and return it."""
    for entry in state.tables(KEY) if KEY in state else ():
        if (handle := world._by_id.get(entry.take("id", int))) is None:
            raise NavError(f"a node belongs to the id {shown(entry.take('id'))}, which no agent or body has")
        height = number("origin_height", entry.take("origin_height"))
        handle._node_options = NodeOptions(entry.take("forward", str | None), entry.take("turns", bool), height)
    return world
