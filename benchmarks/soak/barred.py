"""Where one agent may not go for its height or its costs, by Shapely. Low corridors and slopes are left out."""

import math

from shapely import Geometry, LineString, Polygon

from navplugin import Agent, Area, Door, Layout, Room


def barring_parts(layout: Layout) -> list[Room | Door | Area]:
    """Return the parts that may bar somebody."""
    parts = (layout[name] for name in layout)
    return [each for each in parts if isinstance(each, Area) or (isinstance(each, Room | Door) and each.height)]


def barred_to(agent: Agent, parts: list[Room | Door | Area], z: float) -> list[Geometry]:
    """Return what some parts keep an agent out of, at a height."""
    found: list[Geometry] = []
    for part in parts:
        is_barred = (
            agent.costs.get(part.name, part.cost) == math.inf
            if isinstance(part, Area)
            else (part.height or 0) < agent.height
        )
        if is_barred and isinstance(part, Door):
            found += [LineString([part.start[:2], part.end[:2]])] if part.start[2] == z else []
        elif is_barred and not isinstance(part, Door) and part.z == z:
            found.append(Polygon(part.outline))
    return found
