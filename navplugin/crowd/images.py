"""Lends Python a crowd's memory as bytes, and takes it back. `world/saving/columns.py` gives the bytes their names."""

from typing import Annotated, Any

from navplugin.crowd.flows import Flows
from navplugin.crowd.memory import free_crowd
from navplugin.crowd.merging import Base
from navplugin.crowd.shadow import Shadow
from navplugin.crowd.state import Crowd
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.tick import Workspace
from navplugin.grid.view import GridView
from navplugin.native.dialect import (
    Array,
    Byte,
    List,
    Long,
    Ref,
    allocate,
    blank,
    contents,
    free,
    kernel,
    ref,
    sizeof,
    store,
    struct,
    value_of,
)


@struct
class Image:
    """A crowd, and as much of its workspace as means anything between ticks. Its lists are their owner's."""

    crowd: Crowd
    flows: Flows
    attempt: int  # of the move check
    plans: Long
    bases: List[Base]  # of a shadow


def image_of(table: CrowdTable, shadow: "Shadow | None") -> Any:
    """Return the `Image` of a shadow, or else of the table. It holds until that is next changed."""
    data: Annotated[Any, "writable bytes"] = bytearray(sizeof(Image))
    image: Ref[Image] = ref(contents(Image, data)[0])
    crowd, work = ref(table.crowd), ref(table.work)
    if shadow is not None:
        twin: Shadow = shadow
        crowd, work, image.bases = ref(twin.crowd), ref(twin.work), twin.bases
    image.crowd, image.flows = value_of(crowd), work.flows
    image.attempt, image.plans = work.check.attempt, work.planning.plans
    return data


@kernel
def become(crowd: Ref[Crowd], work: Ref[Workspace], image: Ref[Image]) -> None:
    """Replace a crowd and its workspace with an image, whose lists they then own."""
    free_crowd(crowd, work)
    store(crowd, image.crowd)
    store(work, blank(Workspace))
    work.flows, work.check.attempt, work.planning.plans = image.flows, image.attempt, image.plans


def restore_table(table: CrowdTable, data: bytes, views: list[GridView], share: float) -> None:
    """Give a table an image that has been checked."""
    image: Ref[Image] = ref(contents(Image, data)[0])
    become(ref(table.crowd), ref(table.work), image)
    free(image.bases.items)
    table.set_views(views)
    table.share = share


def restore_shadow(shadow: Shadow, data: bytes, table: CrowdTable, is_edited: bool) -> None:
    """Give a shadow an image that has been checked, and which is ready to merge."""
    image: Ref[Image] = ref(contents(Image, data)[0])
    become(ref(shadow.crowd), ref(shadow.work), image)
    free(shadow.bases.items)
    shadow.bases, shadow.views = image.bases, [] if is_edited else table.views


def is_shadow_edited(shadow: Shadow, table: CrowdTable) -> bool:
    """Say whether a table has had new views since it was copied."""
    return shadow.views is not table.views


def gather_items(lists: bytes, item_size: int, total: int) -> Any:
    """Return the items of some packed `List`s, one after another. `total` is how many bytes they come to."""
    data: Annotated[Any, "writable bytes"] = bytearray(total)
    heads: Array[List[Byte]] = contents(List[Byte], lists)
    target: Array[Byte] = contents(Byte, data)
    count: int = len(lists) // sizeof(List[Byte])
    for number in range(count):
        source, size = heads[number].items, heads[number].size * item_size
        for index in range(size):
            target[index] = source[index]
        target = target + size
    return data


def scatter_items(lists: bytes, item_size: int, items: bytes) -> Any:
    """Return packed `List`s with the sizes of some others, which own new memory with the next of `items` in it."""
    data: Annotated[Any, "writable bytes"] = bytearray(lists)
    heads: Array[List[Byte]] = contents(List[Byte], data)
    source: Array[Byte] = contents(Byte, items)
    count: int = len(lists) // sizeof(List[Byte])
    for number in range(count):
        size: int = heads[number].size * item_size
        if size > 0:
            heads[number].items, heads[number].capacity = allocate(Byte, size), heads[number].size
        target = heads[number].items  # its size counts items, and this counts bytes
        for index in range(size):
            target[index] = source[index]
        source = source + size
    return data
