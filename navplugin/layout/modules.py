"""Modules: what they hold, and how a whole layout becomes one and leaves again."""

from collections.abc import Sequence

from navplugin.errors import NavError
from navplugin.layout.adding import add_corridor, add_module, claim
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.moving import standing_on
from navplugin.layout.parts import BakedFloor, Corridor, Module, Part, called, changed, kind_of, map_of, moved_by
from navplugin.layout.store import PartStore


def with_contents(store: PartStore, parts: Sequence[Part]) -> list[Part]:
    """Return some parts and all that their modules hold, each module after its own parts."""
    found, pending = [], list(parts)
    while pending:
        found.append(part := pending.pop())
        if isinstance(part, Module):
            pending += [store.parts[name] for name in part.parts]
    return list(dict.fromkeys(reversed(found)))


def without_modules(store: PartStore, parts: list[Part]) -> list[Part]:
    """Return some parts, with all that their modules hold in place of those."""
    if len(parts) == 1 and not isinstance(parts[0], Module):
        return parts
    return [part for part in with_contents(store, parts) if not isinstance(part, Module)]


def dock(store: PartStore, name: str, other: PartStore, motion: Motion) -> Module:
    """Add a moved copy of another layout as a module."""
    parts = list(other.parts.values())
    outermost = [f"{name}/{part.name}" for part in parts if part.name not in other.modules]
    with store.as_one():
        for part in parts:
            _adopt(store, part, f"{name}/", "", motion)
        return add_module(store, name, outermost)


def undock(store: PartStore, module: Module) -> PartStore:
    """Take a module, and the fittings that stand wholly on it, out of a store into a new one."""
    parts = with_contents(store, [module])[:-1]
    fittings = standing_on(store, parts)
    apart = store.with_parts()
    for part in (*parts, *fittings):
        _adopt(apart, part, "", f"{module.name}/", AT_REST)
    for part in (*fittings, module):
        remove(store, part)
    return apart


def remove(store: PartStore, part: Part) -> None:
    """Remove a part; or a module, with all its parts."""
    for each in with_contents(store, [part])[::-1]:
        store.remove(each)


def _adopt(store: PartStore, part: Part, prefix: str, old_prefix: str, motion: Motion) -> None:
    """Add a moved and renamed copy of another layout's part."""

    def renamed(name: str) -> str:
        return prefix + (name.removeprefix(old_prefix) or name)

    name = renamed(part.name)
    if isinstance(part, Module):
        add_module(store, name, map(renamed, part.parts))
    elif isinstance(part, Corridor):  # how steep it may be, and how it is cut up, depends on the layout
        add_corridor(store, name, map(motion.of_point, part.points), part.width, part.height)
    elif isinstance(part, BakedFloor) and map_of(part).recipe.agent_height > store.headroom:
        raise NavError(
            f"{called(part)} was baked for agents {map_of(part).recipe.agent_height:g} high, which is more than this"
            f" layout's headroom of {store.headroom:g}; bake it again with that agent_height"
        )
    else:
        claim(store, kind_of(part), name)
        store.add(changed(part, {"name": name, **moved_by(part, motion)}))
