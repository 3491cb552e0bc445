"""Modules: what they hold, and how a whole layout becomes one and leaves again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from navplugin.errors import NavError
from navplugin.layout.baked import BakedFloor
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.moving import standing_on
from navplugin.layout.parts import Corridor, Module, Part
from navplugin.layout.store import PartStore, changed

if TYPE_CHECKING:
    from navplugin.layout.layout import Layout


def with_contents(store: PartStore, parts: Sequence[Part]) -> list[Part]:
    """Return some parts and all that their modules hold, each module after its own parts."""
    found, pending = [], list(parts)
    while pending:
        found.append(part := pending.pop())
        if isinstance(part, Module):
            pending += [store.parts[name] for name in part.parts]
    return list(dict.fromkeys(reversed(found)))


def dock(layout: "Layout", name: str, other: "Layout", motion: Motion) -> Module:
    """Add a moved copy of another layout as a module."""
    parts = list(other._store.parts.values())
    outermost = [f"{name}/{part.name}" for part in parts if part.name not in other._store.modules]
    with layout.edit():
        for part in parts:
            _adopt(layout, part, f"{name}/", "", motion)
        return layout.add_module(name, outermost)


def undock(layout: "Layout", module: Module, apart: "Layout") -> None:
    """Take a module, and the fittings that stand wholly on it, from one layout to an empty one."""
    parts = with_contents(layout._store, [module])[:-1]
    fittings = standing_on(layout._store, parts, layout.cell_size, layout.headroom)
    for part in (*parts, *fittings):
        _adopt(apart, part, "", f"{module.name}/", AT_REST)
    for part in (*fittings, module):
        layout.remove(part)


def _adopt(layout: "Layout", part: Part, prefix: str, old_prefix: str, motion: Motion) -> None:
    """Add a moved and renamed copy of another layout's part."""

    def renamed(name: str) -> str:
        return prefix + (name.removeprefix(old_prefix) or name)

    name = renamed(part.name)
    if isinstance(part, Module):
        layout.add_module(name, map(renamed, part.parts))
    elif isinstance(part, Corridor):  # how steep it may be, and how it is cut up, depends on the layout
        layout.add_corridor(name, map(motion.of_point, part.points), part.width)
    elif isinstance(part, BakedFloor) and part._recipe.agent_height > layout.headroom:
        raise NavError(
            f"{part._called()} was baked for agents {part._recipe.agent_height:g} high, which is more than this"
            f" layout's headroom of {layout.headroom:g}; bake it again with that agent_height"
        )
    else:
        layout._claim(part._kind(), name)
        layout._store.add(changed(part, {"name": name, **part._moved(motion)}))
