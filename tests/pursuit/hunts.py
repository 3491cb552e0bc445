"""Places to hunt in, a player who moves as people do, and measures of how movement looks."""

import math
import random

import numpy as np
from promises import Watch, outline, walls_round

from navplugin import EventKind, Layout, Settings, World

LIVELY = {"acceleration": 14, "turn_rate": 540}
FOUR_ROOMS = "\n".join(
    "".join(
        "#" if (x == 9 and y not in (4, 5, 14, 15)) or (y == 9 and x not in (4, 5, 14, 15)) else "." for x in range(19)
    )
    for y in range(19)
)


def hall(half=30, **settings):
    layout = Layout(cell_size=0.5)
    layout.add_room("hall", outline(-half, -half, half, half))
    return Watch(World(layout, Settings(**settings)), walls_round(-half, -half, half, half))


def reached(world):
    events = []
    world.on(EventKind.TARGET_REACHED, events.append)
    return events


def walk(watch, body, velocity, seconds, until=lambda: False):
    """Slide a body at a velocity for some seconds, or until something is true; and say whether it came true."""
    advance = watch.advance

    def with_body(dt):
        body.slide_to((body.position[0] + velocity[0] * dt, body.position[1] + velocity[1] * dt))
        advance(dt)

    watch.advance = with_body
    try:
        return watch.run(seconds, until)
    finally:
        watch.advance = advance


def off_by(agent, point):
    """Return the degrees between the way that an agent faces and the way to a point."""
    x, y, _ = agent.position
    return abs((math.degrees(math.atan2(x - point[0], point[1] - y)) - agent.heading + 180) % 360 - 180)


class Person:
    """Starts, stops, strafes and doubles back, and takes a fifth of a second over each."""

    def __init__(self, seed, speed):
        self._random, self._speed = random.Random(seed), speed
        self._velocity, self._wish, self._course, self._left = 0j, 0j, 1 + 0j, 0.0
        self.changes = 0

    def move(self, dt):
        """Return how far they go in a frame."""
        self._left -= dt
        if self._left <= 0:
            self._left, self.changes = self._random.uniform(0.8, 2.5), self.changes + 1
            turn = self._random.choice([0, 1, 1j, -1j, -1, 0.8 + 0.6j, 0.8 - 0.6j])
            self._course *= turn or 1
            self._wish = self._course * self._speed * abs(turn)
        change = self._wish - self._velocity
        self._velocity += change * min(1, self._speed / 0.2 * dt / (abs(change) or 1))
        return self._velocity.real * dt, self._velocity.imag * dt


def turning_points(values, size):
    """Return the indices at which values turn back, between moves of more than a size each way."""
    found, low, high, is_rising = [], 0, 0, None
    for index, value in enumerate(values):
        low, high = (index if value < values[low] else low), (index if value > values[high] else high)
        if is_rising is not True and value > values[low] + size:
            found += [low] if is_rising is False else []
            is_rising, high = True, index
        elif is_rising is not False and value < values[high] - size:
            found += [high] if is_rising else []
            is_rising, low = False, index
    return found


def surges(speeds, top_speed):
    """Count the times that speed falls and rises again, each by a quarter of the top speed."""
    return len(turning_points(speeds, top_speed / 4)) // 2


def flicks(times, headings):
    """Count the swings of over 15 degrees that are undone within half a second."""
    return int((np.diff(np.array(times)[turning_points(np.unwrap(headings, period=360), 15)]) < 0.5).sum())
