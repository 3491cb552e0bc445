"""Turns the tags on a model's nodes into rooms, doors, obstacles, areas, links, lifts and seeds."""

import difflib
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from navplugin.baking.pruning import island_at
from navplugin.errors import NavError, Xyz, at_least, checked_cost, point, positive, shown, whole_number
from navplugin.layout.adding import MAX_CAPACITY
from navplugin.layout.baked import LEAPS, Mark, Patch, PatchKey, Recipe
from navplugin.layout.footprints import convex_hull
from navplugin.layout.layout import Layout
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Xy, checked_outline, inner_point
from navplugin.native.matrices import Floats, product

TAG = "nav"  # its value is the kind; each option is a tag of its own, as in "nav_cost"
IGNORE = "ignore"
OPTIONS = {
    "room": (),
    "door": ("keys", "open_time", "closed", "height"),
    "obstacle": (),
    "area": ("cost",),
    "link": ("to", "duration", "two_way", "keys", "kind", "capacity", "max_radius", "max_height"),
    "lift": ("to", "speed", "wait", "keys"),
    "seed": (),
    IGNORE: (),
}
WELD_DIGITS = 4  # corners that agree to so many decimals are one
TRUTHS = {"true": True, "yes": True, "1": True, "1.0": True, "false": False, "no": False, "0": False, "0.0": False}


class Tagged(NamedTuple):
    """A node that has the tag, as a scene gives it."""

    name: str
    tags: Mapping[str, str]
    origin: Xyz
    points: Floats  # N x 3: of its geometry, or else of its cube
    find: Callable[[str], Xyz | None]  # the origin of the nearest node with a name


def kind_of(name: str, tags: Mapping[str, str]) -> str:
    """Return what a node's tag makes of it."""
    kind = tags[TAG].strip().lower()
    if kind not in OPTIONS:
        raise NavError(f"node {name!r} has {TAG} = {shown(tags[TAG])}, which is {_none_of(kind, OPTIONS)}")
    return kind


def mark_of(node: Tagged) -> Mark:
    """Return the mark that a node makes. It is named as the node is."""
    kind = kind_of(node.name, node.tags)
    known = [f"{TAG}_{option}" for option in OPTIONS[kind]]
    for tag in node.tags:
        if tag.startswith(f"{TAG}_") and tag not in known:
            allowed = _none_of(tag, known) if known else "not an option: it has none"
            raise NavError(f"{kind} {node.name!r} has the tag {tag!r}, which is {allowed}")
    options = {
        option: _value(f"{tag} of {kind} {node.name!r}", option, node.tags[tag])
        for option, tag in zip(OPTIONS[kind], known, strict=True)
        if tag in node.tags
    }
    points: Sequence[Xyz] = [node.origin]
    if kind == "link":
        points = [node.origin, _end_of(node, kind, options.pop("to", None))]
    elif kind != "seed":
        outline, low, high = (
            convex_hull(node.points[:, :2]),
            float(node.points[:, 2].min()),
            float(node.points[:, 2].max()),
        )
        if len(outline) < (2 if kind == "door" else 3):
            raise NavError(f"{kind} {node.name!r} has no breadth, seen from above; give it a mesh that has")
        outline = (kind == "room" and _rim_of(node.points)) or outline
        if kind == "lift":
            ends = [_end_of(node, kind, name.strip() or None) for name in options.pop("to", "").split(",")]
            options["stops"] = (np.array([node.origin, *ends]) - node.origin).tolist()
            low = node.origin[2]
        points = [(x, y, low) for x, y in (_long_axis(outline) if kind == "door" else outline)]
        options |= {"top": high}
    checked = tuple(point(f"{kind} {node.name!r}", each) for each in points)
    return Mark(kind, node.name or kind, checked, json.dumps(options, sort_keys=True))


def _end_of(node: Tagged, kind: str, name: str | None) -> Xyz:
    if name is None or (end := node.find(name)) is None:
        wrong = "has no end" if name is None else f"leads to {name!r}, but no node has that name"
        raise NavError(f"{kind} {node.name!r} {wrong}; set {TAG}_to to the name of the node where it ends")
    return end


def named_apart(marks: Iterable[Mark]) -> list[Mark]:
    """Return marks with ".2", ".3" and so on after the names that repeat, as those of instances do."""
    found: dict[str, Mark] = {}
    counts: dict[str, int] = {}
    for mark in marks:
        name = mark.name
        while name in found:
            counts[mark.name] = counts.get(mark.name, 1) + 1
            name = f"{mark.name}.{counts[mark.name]}"
        found[name] = mark._replace(name=name)
    return list(found.values())


def stood(mark: Mark, patches: Mapping[PatchKey, Patch], recipe: Recipe) -> Mark:
    """Return a mark at the height of the floor that it is sunk into, or floats just over."""
    height = recipe.agent_height

    def level(p: Xyz, top: float) -> float:
        found = island_at(patches, recipe, (p[0], p[1], min((p[2] + top) / 2, p[2] + height)))
        return found.z if found and p[2] - height / 2 < found.z < top + height / 2 else p[2]

    if mark.kind == "link":
        return mark._replace(points=tuple((p[0], p[1], level(p, p[2])) for p in mark.points))
    if mark.kind in ("seed", "lift"):
        return mark
    x, y, z = (math.fsum(each) / len(each) for each in zip(*mark.points, strict=True))
    if mark.kind == "room":  # its middle may be outside it, or up some steps
        x, y = inner_point(tuple(p[:2] for p in mark.points))
    floor = level((x, y, z), z if mark.kind == "room" else json.loads(mark.options)["top"])
    is_hanging = mark.kind == "obstacle" and z - floor >= recipe.min_height
    if is_hanging or (mark.kind == "room" and floor - z > height / 2):
        return mark
    return mark._replace(points=tuple((p[0], p[1], floor) for p in mark.points))


def add_mark(layout: Layout, name: str, mark: Mark, pose: Motion) -> None:
    """Add the part that a mark stands for."""
    options, points = json.loads(mark.options), [pose.of_point(each) for each in mark.points]
    rise = options.pop("top", 0) - mark.points[0][2]
    if mark.kind == "door":
        is_closed = options.pop("closed", False)
        door = layout.add_door(name, points[0], points[1], **options)
        if is_closed:
            door.close()
    elif mark.kind == "link":
        layout.add_link(name, points[0], points[1], **options)
    elif mark.kind == "lift":
        stops = [
            Motion(z=points[0][2], turn=pose.turn).of_point(point("a stop", each)) for each in options.pop("stops")
        ]
        layout.add_lift(name, points, stops, **options)
    elif mark.kind in LEAPS:
        layout.add_link(name, points[0], points[1], kind=mark.kind, **options)
    elif mark.kind == "room":
        layout.add_room(name, points, points[0][2], height=rise if rise > layout.headroom else None, has_floor=False)
    elif mark.kind == "area":
        layout.add_area(name, points, z=points[0][2], **options)
    elif mark.kind == "obstacle":
        layout.add_obstacle(name, points, points[0][2], max(rise, layout.headroom / 8))  # a flat one still blocks


def _none_of(given: str, choices: Iterable[str]) -> str:
    likely = difflib.get_close_matches(given, list(choices), 1)
    return f"none of {', '.join(choices)}" + (f" (did you mean {likely[0]!r}?)" if likely else "")


def _value(what: str, option: str, text: str) -> Any:
    """Read a tag. panda3d-gltf writes a property as Python prints it."""
    if option in ("to", "kind"):
        return text.strip()
    if option == "keys":
        return sorted(filter(None, (each.strip().strip("'\"") for each in text.strip().strip("[]").split(","))))
    if option in ("closed", "two_way"):
        if text.strip().lower() not in TRUTHS:
            raise NavError(f"{what} must be true or false, not {shown(text)}")
        return TRUTHS[text.strip().lower()]
    try:
        sizes = dict.fromkeys(("height", "speed", "max_radius", "max_height"), positive)
        return {"cost": checked_cost, "capacity": _count, **sizes}.get(option, _seconds)(what, float(text))
    except ValueError:
        raise NavError(f"{what} must be a number, not {shown(text)}") from None


def _count(what: str, value: float) -> int:
    return whole_number(what, int(value) if value.is_integer() else value, 1, MAX_CAPACITY)


def _seconds(what: str, value: float) -> float:
    return at_least(what, value, 0)


def _rim_of(points: Floats) -> list[Xy] | None:
    """Return the outline of the faces of a mesh that look up, or else down, if that is one loop."""
    corners = points[:, :2].round(WELD_DIGITS).reshape(-1, 3, 2) if len(points) % 3 == 0 else np.zeros((0, 3, 2))
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
    faces = corners[areas > 0 if (areas > 0).any() else areas < 0].tolist()
    sides = {(tuple(face[index - 1]), tuple(face[index])) for face in faces for index in range(3)}
    rim = [(a, b) for a, b in sides if (b, a) not in sides]
    following, loop = dict(rim), [min(rim)[0]] if rim else []
    while 0 < len(loop) <= len(rim) and (corner := following.get(loop[-1])) and corner != loop[0]:
        loop.append(corner)
    try:
        return list(checked_outline("it", loop)) if len(loop) == len(following) == len(rim) else None
    except NavError:
        return None


def _long_axis(outline: Sequence[Xy]) -> list[Xy]:
    """Return the ends of the middle line of the thinnest rectangle round a convex outline."""
    corners = np.array(outline)
    dx, dy = (np.roll(corners, -1, axis=0) - corners).T
    cos, sin = np.array([dx, dy]) / np.sqrt(dx * dx + dy * dy)
    along, across = product(corners, (cos, sin)), product(corners, (-sin, cos))  # by corner, and by side
    best = int(np.ptp(across, axis=0).argmin())
    middle = (across[:, best].min() + across[:, best].max()) / 2
    ends = np.array([(along[:, best].min(), middle), (along[:, best].max(), middle)])
    return sorted((x, y) for x, y in product(ends, np.array([(cos, sin), (-sin, cos)])[..., best]).tolist())
