"""The layers of a Tiled map: where each is, and whether it blocks."""

from collections.abc import Iterator
from typing import NamedTuple

from navplugin.errors import hint, shown
from navplugin.layout.files.tiled_names import Meaning, is_blocking_class, meaning_of
from navplugin.layout.files.tiled_nodes import LAYER_TYPES, Node
from navplugin.layout.files.tiled_properties import Properties
from navplugin.layout.outlines import Xy

MAX_NAMES_SHOWN = 12


class Layer(NamedTuple):
    """A layer, with what it takes from its groups.

    Attributes:
        node: The layer itself.
        path: Its name after those of its groups, with slashes between.
        offset: In pixels.
        parallax: How fast it scrolls along x and y.
        meaning: Whether it blocks.
        decider: The layer or the group that said so.
        is_off: Whether its tiles block nothing, whatever they say.
        lost_class: Its class or a group's, if the project is missing.
    """

    node: Node
    path: str
    offset: Xy
    parallax: Xy
    meaning: Meaning
    decider: Node
    is_off: bool
    lost_class: str = ""

    def blocks(self) -> bool:
        """Say whether it blocks. This is only asked for what does not say so itself."""
        if self.meaning is Meaning.UNCLEAR:
            raise self.decider.error(
                f"the name of layer {shown(self.decider.text('name'))} leaves it unclear whether it blocks;"
                " give it the property `collides`, true or false"
            )
        return self.meaning is Meaning.BLOCKS

    def decides_for(self, thing: Node, properties: Properties) -> bool:
        """Say whether a tile or an object blocks that does not say so itself, unless a missing project might."""
        if (lost := properties.lost_class or self.lost_class) and self.meaning is Meaning.NOTHING and not self.is_off:
            raise (thing if properties.lost_class else self.node).error(
                f"the class {shown(lost)} may say what blocks in layer {shown(self.path)}, and there is no"
                " .tiled-project in or above the map's folder; supply the project, or give that layer the property"
                " `collides`, or give `blocking`"
            )
        return self.blocks()

    def check_fixed(self) -> None:
        """Refuse a layer with walls or parts in it, if its place depends on the camera's."""
        if self.parallax != (1, 1):
            raise self.node.error(
                f"layer {shown(self.path)} has a parallax factor, so its walls and parts have no fixed place;"
                " set the factor to 1, or if it is scenery give it the property `collides`, false"
            )


def layers_of(root: Node, grid: Xy, blank: Properties, blocking: list[str] | None) -> list[Layer]:
    """Return all of a map's layers and groups. With `blocking`, those with its names block, and no others."""
    top = Layer(root, "", (0, 0), (1, 1), Meaning.NOTHING, root, blocking is not None)
    layers = list(_within(top, grid, blank, blocking))
    names = {name for layer in layers for name in (layer.path, layer.node.text("name"))}
    for name in blocking or ():
        if name not in names:
            raise root.error(f"no layer is named {shown(name)}{hint(name, names) or f'; it has {listing(layers)}'}")
    for layer in layers:
        if layer.node.text("type") == "imagelayer" and layer.node.text("image") and layer.blocks():
            raise layer.node.error(
                f"layer {shown(layer.path)} would block, but it is an image, from which no walls can be read; draw them"
                " as tiles or objects, and give it the property `collides`, false, or leave it out of `blocking`"
            )
    return layers


def listing(layers: list[Layer]) -> str:
    """Return the layers' names, for a message."""
    names = [shown(layer.path) for layer in layers[:MAX_NAMES_SHOWN]]
    return ", ".join(names + ["..."] * (len(layers) > MAX_NAMES_SHOWN)) or "none"


def _within(group: Layer, grid: Xy, blank: Properties, blocking: list[str] | None) -> Iterator[Layer]:
    for node in group.node.children("layers"):
        name, kind = node.text("name"), node.text("type")
        if kind not in LAYER_TYPES.values():
            raise node.error(f"layer {shown(name)} is of the unknown type {shown(kind)}")
        path = f"{group.path}/{name}" if group.path else name
        own = blank if blocking is not None else blank.with_own(node).with_class(node.text("class"), "layer")
        if blocking is not None:
            meaning, is_off = Meaning.BLOCKS if name in blocking or path in blocking else Meaning.NOTHING, False
        elif (said := own.collides()) is not None:
            meaning, is_off = Meaning.BLOCKS if said else Meaning.PASSES, not said
        else:
            meaning, is_off = Meaning.BLOCKS if is_blocking_class(node.text("class")) else meaning_of(name), False
        decider = node
        if meaning is Meaning.NOTHING or (meaning is Meaning.PASSES and group.is_off):
            meaning, decider, is_off = group.meaning, group.decider, group.is_off
        x, y = (
            start + node.number(f"offset{axis}", 0) + node.number(axis, 0) * size  # old maps give a place in tiles
            for axis, start, size in zip("xy", group.offset, grid, strict=True)
        )
        parallax = group.parallax[0] * node.number("parallaxx", 1), group.parallax[1] * node.number("parallaxy", 1)
        yield (
            layer := Layer(node, path, (x, y), parallax, meaning, decider, is_off, own.lost_class or group.lost_class)
        )
        yield from _within(layer, grid, blank, blocking)
