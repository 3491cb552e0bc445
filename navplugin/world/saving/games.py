"""Saves a world, loads one, and sums one up for comparing."""

import contextlib
import hashlib
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from navplugin._kernels import dump_crowd
from navplugin.errors import NavError, shown
from navplugin.layout.files.source import cause_of
from navplugin.layout.files.storage import path_of, read_bytes, write_atomically
from navplugin.world.saving.columns import columns_of
from navplugin.world.saving.container import Packed, pack, sealed, unpack, unsealed
from navplugin.world.saving.lasting import fill_afresh, lasting_state, settings_in
from navplugin.world.saving.layouts import layout_from
from navplugin.world.saving.node_options import node_options_of, with_node_options
from navplugin.world.saving.tables import Table
from navplugin.world.saving.working import SIGNATURE, resumed, working_state
from navplugin.world.world import World


def save_world(world: World, file: Any) -> None:
    """Write a world to a path or to an open file."""
    world._check_usable()
    if world._layout._store.is_editing:
        raise NavError("a world cannot be saved within `with layout.edit()`; leave the block first")
    path = _path_unless_open(file, "write")
    with _blamed(f"{path or 'the world'} cannot be saved"):
        working = pack(working_state(world))
        lasting = pack({"signature": SIGNATURE, **lasting_state(world), **node_options_of(world)})
        data = sealed(Packed(lasting, working))
        if path:
            write_atomically(path, data)
        else:
            _write(file, data)


def load_world(file: Any) -> World:
    """Read a world from a path, an open file or bytes."""
    if isinstance(file, bytes | bytearray | memoryview):
        file = io.BytesIO(bytes(file))
    path = _path_unless_open(file, "read")
    with _blamed(f"{path or 'the saved world'} cannot be loaded"):
        packed = unsealed(io.BytesIO(read_bytes(path)) if path else file)
        state = Table("it", unpack(packed.lasting))
        settings, layout = settings_in(state), layout_from(state.take("layout"))
        fault = None
        if state.take("signature") == SIGNATURE:
            try:
                return with_node_options(resumed(layout, settings, unpack(packed.working)), state)
            except NavError as error:
                fault, layout = str(error), layout_from(state.take("layout"))
        fill_afresh(world := World(layout, settings), state)
        with_node_options(world, state)
    if fault:
        message = f"the saved world's agents will plan afresh, since its working state is unsound: {fault}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return world


def checksum(world: World) -> int:
    """Return 64 bits that depend on all of a world's crowd, and on which doors and links are open."""
    world._check_usable()
    view = world._grid.view()
    digest = hashlib.blake2b(f"{world._dice.state} {len(view.links)} ".encode() + view.door_states, digest_size=8)
    for column in columns_of(dump_crowd(world._table, None)).values():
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
