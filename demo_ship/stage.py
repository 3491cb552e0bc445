"""The picture of a game. It only reads the game, which plays the same without it."""

import math

from panda3d.core import NodePath

from demo_ship.assets import load_model
from demo_ship.game import Game
from demo_ship.geometry import between, heading_of, outward
from demo_ship.routes import Routes
from demo_ship.scenery import add_space, build_ship
from demo_ship.ship import CRATE_SIZE, doorway
from navplugin import Door, Obstacle

DOOR_WIDTH = 2.4  # metres: the model's, which is stretched to fit each door
SLIDE_TIME = 0.2  # seconds: brief, since for the monsters a door shuts at once
SLIDE_DISTANCE = DOOR_WIDTH / 2 - 0.02  # metres
OPEN_COLOUR, SHUT_COLOUR = (0.3, 1, 0.5, 1), (1, 0.2, 0.15, 1)
FALL_HEIGHT, FALL_SPEED = 1.5, 12.0  # metres, and metres a second
GAIT = 1.6  # metres covered in one swing of the legs, to and fro
SWING = 28.0  # degrees


class Stage:
    """Keeps the models in step with a game."""

    def __init__(self, game: Game) -> None:
        self._game = game
        add_space(game.root)
        self.routes = Routes(game)
        self._door_model, self._crate_model = load_model("door"), load_model("crate")
        self._build_ship()
        self._crates: dict[Obstacle, NodePath] = {}
        self._walkers = [_Walker(monster.node, monster.breed.model) for monster in game.monsters]
        self._walkers.append(_Walker(game.player.node, "player"))

    def update(self, dt: float) -> None:
        """Move on by dt seconds."""
        if self._plan is not self._game.ship.plan:
            self._scenery.remove_node()
            self._build_ship()
        for door in self._doors:
            door.update(dt)
        for walker in self._walkers:
            walker.update()
        self._update_crates(dt)
        self.routes.update()

    def _build_ship(self) -> None:
        ship = self._game.ship
        self._plan, self._scenery = ship.plan, build_ship(self._game.root, ship.plan)
        self._doors = [_DoorModel(door, self._door_model.copy_to(self._scenery)) for door in ship.doors.values()]

    def _update_crates(self, dt: float) -> None:
        crates = self._game.ship.crates
        for gone in self._crates.keys() - crates.keys():
            self._crates.pop(gone).remove_node()
        for crate, centre in crates.items():
            if crate not in self._crates:
                self._crates[crate] = self._crate_model.copy_to(self._game.root)
                self._crates[crate].set_pos(*centre, FALL_HEIGHT)
                self._crates[crate].set_scale(CRATE_SIZE)
            self._crates[crate].set_z(max(0, self._crates[crate].get_z() - FALL_SPEED * dt))


class _DoorModel:
    """Two leaves that slide into the walls, and lamps that show the door's state."""

    def __init__(self, door: Door, model: NodePath) -> None:
        self._door, self._openness = door, float(door.is_open)
        self._left, self._right, self._lamps = (model.find(f"**/{name}") for name in ("left", "right", "glow"))
        model.set_pos(*between(*doorway(door), 0.5), 0)
        model.set_h(heading_of(outward(doorway(door))))
        model.set_sx(math.dist(*doorway(door)) / DOOR_WIDTH)

    def update(self, dt: float) -> None:
        change = dt / SLIDE_TIME if self._door.is_open else -dt / SLIDE_TIME
        self._openness = min(max(self._openness + change, 0), 1)
        self._left.set_x(-self._openness * SLIDE_DISTANCE)
        self._right.set_x(self._openness * SLIDE_DISTANCE)
        self._lamps.set_color_scale(OPEN_COLOUR if self._door.is_open else SHUT_COLOUR)


class _Walker:
    """A model whose limbs swing as far as its node travels."""

    def __init__(self, node: NodePath, model: str) -> None:
        self._node, self._was_at, self._phase = node, node.get_pos(), 0.0
        load_model(model).reparent_to(node)
        self._limbs = {sign: node.find(f"**/{name}") for sign, name in ((1, "limbs_a"), (-1, "limbs_b"))}

    def update(self) -> None:
        step = (self._node.get_pos() - self._was_at).length()
        self._was_at = self._node.get_pos()
        self._phase += math.tau * step / GAIT
        for sign, limbs in self._limbs.items():
            limbs.set_p(sign * SWING * math.sin(self._phase) if step else 0)
