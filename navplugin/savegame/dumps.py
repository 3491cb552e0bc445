"""Lends Python a crowd's memory as bytes, and takes it back. `columns.py` gives the bytes their names."""

from typing import Annotated, Any

from navplugin.crowd.merging import Versions
from navplugin.crowd.state.crowd import Crowd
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
    release,
    sizeof,
    store,
    struct,
    value_of,
)
from navplugin.search.flows import Flows
from navplugin.sim.controls.snapshot import PlannerSnapshot
from navplugin.sim.controls.table import CrowdTable


@struct
class CrowdDump:
    """A crowd, and as much of its workspace as means anything between ticks. Its lists are their owner's."""

    crowd: Crowd
    congestion: Flows
    attempt: int  # of the move check
    plans: Long
    versions: List[Versions]  # of a planner snapshot


def dump_crowd(table: CrowdTable, snapshot: "PlannerSnapshot | None") -> Any:
    """Return the `CrowdDump` of a planner snapshot, or else of the table. It holds until that is next changed."""
    data: Annotated[Any, "writable bytes"] = bytearray(sizeof(CrowdDump))
    dump: Ref[CrowdDump] = ref(contents(CrowdDump, data)[0])
    crowd, work = ref(table.crowd), ref(table.work)
    if snapshot is not None:
        source: PlannerSnapshot = snapshot
        crowd, work, dump.versions = ref(source.crowd), ref(source.work), source.versions
    dump.crowd, dump.congestion = value_of(crowd), work.congestion
    dump.attempt, dump.plans = work.check.attempt, work.planning.plans
    return data


@kernel
def load_dump(crowd: Ref[Crowd], work: Ref[Workspace], dump: Ref[CrowdDump]) -> None:
    """Replace a crowd and its workspace with a dump, whose lists they then own."""
    release(Crowd, crowd)
    release(Workspace, work)
    store(crowd, dump.crowd)
    store(work, blank(Workspace))
    work.congestion, work.check.attempt, work.planning.plans = dump.congestion, dump.attempt, dump.plans


def restore_table(table: CrowdTable, data: bytes, views: list[GridView], share: float) -> None:
    """Give a table a dump that has been checked."""
    dump: Ref[CrowdDump] = ref(contents(CrowdDump, data)[0])
    load_dump(ref(table.crowd), ref(table.work), dump)
    free(dump.versions.items)
    table.set_views(views)
    table.share = share


def restore_snapshot(snapshot: PlannerSnapshot, data: bytes, table: CrowdTable, is_edited: bool) -> None:
    """Give a planner snapshot a dump that has been checked, and which is ready to merge."""
    dump: Ref[CrowdDump] = ref(contents(CrowdDump, data)[0])
    load_dump(ref(snapshot.crowd), ref(snapshot.work), dump)
    free(snapshot.versions.items)
    snapshot.versions, snapshot.views = dump.versions, [] if is_edited else table.views


def is_snapshot_edited(snapshot: PlannerSnapshot, table: CrowdTable) -> bool:
    """Say whether a table has had new views since it was copied."""
    return snapshot.views is not table.views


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
