"""Saves a world, loads one, and sums one up for comparing."""

import contextlib
import hashlib
import io
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from navplugin._kernels import dump_crowd
from navplugin.errors import NavError, shown
from navplugin.layout.files.source import cause_of
from navplugin.layout.files.storage import path_of, read_bytes, write_atomically
from navplugin.layout.layout import Layout
from navplugin.savegame.columns import columns_of
from navplugin.savegame.container import Packed, pack, sealed, unpack, unsealed
from navplugin.savegame.layouts import layout_from
from navplugin.savegame.tables import Table
from navplugin.savegame.working import SIGNATURE, resume, working_state
from navplugin.sim.events import EventKind, EventRecord, Pending
from navplugin.sim.outcomes import Outcome, end_order
from navplugin.sim.records import Record
from navplugin.sim.settings import Settings
from navplugin.sim.simulation import Simulation
from navplugin.world.handles import Resolver
from navplugin.world.lasting import fill_afresh, lasting_state, restore_node_options, settings_in


def save_world(sim: Simulation, file: Any) -> None:
    """Write a world to a path or to an open file."""
    if sim.store.is_editing:
        raise NavError("a world cannot be saved within `with layout.edit()`; leave the block first")
    path = _path_unless_open(file, "write")
    with _blamed(f"{path or 'the world'} cannot be saved"):
        working = pack(working_state(sim))
        data = sealed(Packed(pack({"signature": SIGNATURE, **lasting_state(sim)}), working))
        if path:
            write_atomically(path, data)
        else:
            _write(file, data)


def load_world(file: Any, new_world: Callable[[Layout, Settings], Resolver]) -> Resolver:
    """Read a world from a path, an open file or bytes, into an empty one that a function makes."""
    if isinstance(file, bytes | bytearray | memoryview):
        file = io.BytesIO(bytes(file))
    path, fault = _path_unless_open(file, "read"), None
    with _blamed(f"{path or 'the saved world'} cannot be loaded"):
        packed = unsealed(io.BytesIO(read_bytes(path)) if path else file)
        state = Table("it", unpack(packed.lasting))
        settings = settings_in(state)
        resolver = new_world(layout_from(state.take("layout")), settings)
        if is_ours := state.take("signature") == SIGNATURE:
            try:
                for record in resume(resolver.sim, unpack(packed.working)):
                    resolver.adopt(record)
            except NavError as error:
                fault, resolver = str(error), new_world(layout_from(state.take("layout")), settings)
        if fault or not is_ours:
            fill_afresh(resolver, state)
        restore_node_options(resolver.sim, state)
    for event in (each.news for each in resolver.sim.events.export().pending if isinstance(each, Pending)):
        if isinstance(event, EventRecord) and event.kind is EventKind.BLOCKED and event.order:
            end_order(event.order, Outcome.BLOCKED, event.other.handle if isinstance(event.other, Record) else None)
    if fault:
        message = f"the saved world's agents will plan afresh, since its working state is unsound: {fault}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return resolver


def checksum(sim: Simulation) -> int:
    """Return 64 bits that depend on all of a world's crowd, and on which doors and links are open."""
    view = sim.grid.view()
    digest = hashlib.blake2b(f"{sim.random.state} {len(view.links)} ".encode() + view.door_states, digest_size=8)
    for column in columns_of(dump_crowd(sim.table, None)).values():
        digest.update((column + 0).tobytes())  # which makes -0.0 into 0.0
    return int.from_bytes(digest.digest(), "little")


def _path_unless_open(file: Any, method: str) -> Path | None:
    if not hasattr(file, method):
        return path_of(file)
    if isinstance(file, io.TextIOBase) or getattr(file, "closed", False):
        raise NavError(f"a saved world needs a file that is open in binary mode, not {shown(file)}")
    return None


@contextlib.contextmanager
def _blamed(what: str) -> Iterator[None]:
    try:
        yield
    except NavError as error:
        raise NavError(f"{what}: {error}") from error.__cause__
    except OSError as error:
        raise NavError(f"{what}: {cause_of(error)}") from error


def _write(file: Any, data: bytes) -> None:
    """Hand all of some bytes to a file and flush it, or raise. An unbuffered file may take only some at a time."""
    written = 0
    while written < len(data):
        taken = file.write(data[written:])
        # From a raw file, or a wrapper round one, None means that it would block. A game's own writer need not count.
        if taken is None and not written and not hasattr(file, "readall"):
            break
        if not isinstance(taken, int) or taken <= 0:
            raise NavError(
                f"the file took only {written:,} of its {len(data):,} bytes; if it does not block, save to an"
                " io.BytesIO and send that"
            )
        written += taken
    if hasattr(file, "flush"):  # or a full disk or pipe would only show later
        file.flush()
