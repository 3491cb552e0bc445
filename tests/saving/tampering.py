"""Edits saved games at random, mends their checksums, and plays them: `python -m saving.tampering FIRST LAST`.

Run it from `tests/`. A crash or a hang ends the process, after it has printed the seed and the edits.
"""

import collections
import faulthandler
import functools
import io
import os
import random
import sys
import traceback
import warnings

import numpy as np
from saving.busy import busy_world, play_turn, saved, seen

from navplugin import NavError, World
from navplugin.savegame.columns import SHAPES
from navplugin.savegame.container import Packed, pack, sealed, unpack, unsealed

HANG = int(os.environ.get("HANG_SECONDS", "60"))  # seconds
WHOLE = [-(2**31), -2, -1, 0, 0, 1, 1, 2, 3, 4, 5, 9, 17, 1000, 2**31 - 2**25, 2**31 - 1, 2**40]
REAL = [0.0, -1.0, 1e-300, 1e-12, 0.3, 7.0, -40.0, 3e4, 1e7, 9e11, -9e11, 1e30, -1e30, 1e300, np.inf, -np.inf, np.nan]
KINDS = {name: kind for name, kind, _, _ in SHAPES}


@functools.cache
def original(seed: int) -> Packed:
    world = busy_world(seed, 10, lockstep=seed % 2 == 1, search_delay=0.1 * (seed % 3))
    for turn in range(40 + 13 * seed):
        world.step(0.05)
        for extra in range(3):
            play_turn(world, seed, 3 * turn + extra)
    return unsealed(io.BytesIO(saved(world)))


def edit_column(columns: dict, rng: random.Random) -> str:
    name = rng.choice([name for name, data in columns.items() if data])
    is_real = KINDS[name] == "float"
    column = np.frombuffer(columns[name], "<f8" if is_real else "<i8").copy()
    index, other = rng.randrange(len(column)), rng.randrange(len(column))
    if KINDS[name] == "list":  # items change hands, so that the sizes still add up
        moved = column[index] if rng.random() < 0.5 else 1
        column[index] -= moved
        column[other] += moved
    else:
        column[slice(None) if rng.random() < 0.3 else index] = rng.choice(REAL if is_real else WHOLE)
    columns[name] = column.tobytes()
    return f"{name}[{index}] = {column[index]}"


def slots(value, path=""):
    """Yield every place in a document, as its path, its holder and its key."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if not (key in ("crowd", "planned") and not path):
            name = f"{value['is']}.{key}" if "is" in value and isinstance(value, dict) else f"{path}.{key}"
            yield name if isinstance(key, str) else f"{path}[]", value, key
            yield from slots(inner, name if isinstance(key, str) else f"{path}[]")


def edit_value(document: dict, rng: random.Random) -> str:
    by_path = collections.defaultdict(list)
    for path, holder, key in slots(document):
        by_path[path].append((holder, key))
    holder, key = rng.choice(alike := by_path[path := rng.choice(list(by_path))])
    old, (other, other_key) = holder[key], rng.choice(alike)
    match old:
        case _ if rng.random() < 0.1:
            new = rng.choice([None, [], {}, "", -1, 1.5, [[]], {"object": 0}, {"part": "west"}, {"stray": 0}])
        case bool():
            new = not old
        case int():
            new = rng.choice([old + 1, old - 1, rng.choice(WHOLE), 10**30])
        case float():
            new = float(rng.choice(REAL))
        case list() if old:
            new = rng.choice([[], old[1:], old[:-1], old + old[:1], old[::-1]])
        case _:
            new = other[other_key] if rng.random() < 0.8 else None
    holder[key] = unpack(pack(new))
    return f"{path} = {str(new)[:80]}"


def tampered(seed: int) -> tuple[bytes, list[str]]:
    rng = random.Random(seed)
    lasting, working = map(unpack, original(seed // 200 % 50))
    target, edits = rng.choice(["crowd", "crowd", "planned", "objects", "objects", "objects", "lasting"]), []
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        if target in ("crowd", "planned"):
            edits.append(edit_column(working.get(target, working["crowd"]), rng))
        else:
            edits.append(edit_value(lasting if target == "lasting" else working, rng))
    if target == "lasting":
        lasting["signature"] = "another"
    return sealed(Packed(pack(lasting), pack(working))), edits


def outcome_of(data: bytes, seed: int) -> str:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            world = World.load(data)
        except NavError:
            return "refused"
    if any("plan afresh" in str(each.message) for each in warned):
        return "replanned"
    for turn in range(10):
        world.step(0.1)
        if len(world.agents) > 4 and world.bodies:
            play_turn(world, seed, turn)
    seen(world)
    saved(world)
    return "played"


if __name__ == "__main__":
    faulthandler.enable()
    counts = collections.Counter()
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        data, edits = tampered(seed)
        print(seed, edits, flush=True)
        faulthandler.dump_traceback_later(HANG, exit=True)
        try:
            counts[outcome_of(data, seed)] += 1
        except Exception:
            counts["raised"] += 1
            print("raised", seed, edits, traceback.format_exc(limit=-2))
    print(dict(counts))
