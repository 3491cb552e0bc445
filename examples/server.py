"""A server with no window and no Panda3D. It prints what it would send to clients: `server.py [SECONDS] [--fast]`."""

import argparse
import json
import time

from navplugin import Event, EventKind, Layout, World

RATE = 20  # updates a second

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seconds", nargs="?", type=float, default=15, help="how long to run")
parser.add_argument("--fast", action="store_true", help="do not keep to real time")
options = parser.parse_args()

layout = Layout()
layout.add_room("gate", [(0, 0), (6, 0), (6, 6), (0, 6)])
layout.add_room("vault", [(12, 0), (18, 0), (18, 6), (12, 6)])
layout.add_corridor("passage", [(6, 3), (12, 3)], width=1.2)
layout.add_door("vault door", (12, 2.4), (12, 3.6), keys=["brass"], open_time=1).close()
world = World(layout)
for start, end in (("gate", "vault"), ("vault", "gate")):
    world.add_agent(start, keys=["brass"]).patrol([end, start], wait=1)


def announce(event: Event) -> None:
    """Tell clients of something that has happened."""
    print(json.dumps({"event": event.kind.name, "agent": event.agent.id, "name": event.other.name}))


world.on(EventKind.DOOR_OPENED, announce)
world.on(EventKind.ROOM_ENTERED, announce)
began = time.monotonic()
for update in range(1, round(options.seconds * RATE) + 1):
    world.step(1 / RATE)
    states = {
        agent.id: [round(value, 2) for value in (*agent.position, agent.heading, agent.current_speed)]
        for agent in world.agents
    }
    print(json.dumps({"time": round(world.time, 2), "agents": states}), flush=True)
    if not options.fast:
        time.sleep(max(0, began + update / RATE - time.monotonic()))
