"""Keeps the scene in step with a game."""

import functools
from collections.abc import Callable
from typing import Any

from direct.showbase.DirectObject import DirectObject
from panda3d.core import NodePath

from demo_ship.annexes import pose_of
from demo_ship.assets import copy_model
from demo_ship.decks import LOWER, UPPER, Deck
from demo_ship.game import BLAST_RANGE, HIT, LURE_CARRY, LURE_TIME, NOISE, Ending, Game
from demo_ship.geometry import HAIR, Xyz, between, middle
from demo_ship.view.cast import Cast
from demo_ship.view.fittings import CrateModel, DoorModel, Fitting, LiftModel
from demo_ship.view.mesh import Mesh
from demo_ship.view.palette import CYAN, WHITE, YELLOW, Colour, shaded
from demo_ship.view.scenery import build_deck
from demo_ship.view.sky import add_lights
from navplugin import Event, EventKind

RIPPLE_TIME = 0.6  # seconds
RIPPLE_SHARE = 0.25  # of the distance that a noise carries, to which its ripple grows
THROW_TIME, THROW_HEIGHT = 0.3, 1.2  # seconds and metres
POD_THRUST, FLIGHT_TIME = 4.0, 10.0  # metres a second squared, and seconds until it is far out of sight
BELOW_LIGHT = 0.3  # on the lower deck, seen from close above the upper


class Stage(DirectObject):
    """The decks, what is on them, and passing effects."""

    def __init__(self, game: Game) -> None:
        self._game = game
        add_lights(game.root)
        self._cast = Cast(game)
        self._decks: dict[Deck, NodePath] = {}
        self._fittings: dict[object, Fitting] = {}  # by the part
        self._ripples: dict[NodePath, tuple[float, float]] = {}  # with the age and the final radius
        self._lure = copy_model("lure", game.root)
        self._pod, self._flown = copy_model("pod", game.root), 0.0  # with the seconds since its launch
        self._flame = self._pod.find("**/flame")
        self._flame.set_light_off()
        self._flame.hide()
        self._levels = {z: game.root.attach_new_node("deck") for z in (LOWER, UPPER)}
        self.accept(NOISE, self._on_noise)
        self.accept(HIT, lambda: self._add_ripple(game.player.position, BLAST_RANGE, (*CYAN, 1)))
        self.accept(EventKind.DOOR_OPENING.value, self._on_forcing)
        self.update(0, 0)

    def update(self, wholeness: float, dt: float) -> None:
        """Move on by dt seconds. `wholeness` is the camera's."""
        ship = self._game.ship
        for gone in [deck for deck in self._decks if deck not in (*ship.decks.values(), *ship.adrift.values())]:
            self._decks.pop(gone).remove_node()
        for deck in [deck for deck in ship.decks.values() if deck not in self._decks]:
            self._decks[deck] = build_deck(self._levels[deck.z], deck)
        for annex, deck in ship.adrift.items():
            if deck not in self._decks:
                self._decks[deck] = self._add_adrift(deck)
            self._decks[deck].set_pos_hpr((*annex.pose.at, 0), (annex.pose.heading, 0, 0))
        self._update_fittings(wholeness, dt)
        self._update_effects(dt)
        self._update_pod(dt)
        self._cast.update(wholeness, dt)
        light = 1 - (1 - BELOW_LIGHT) * (1 - wholeness) * self._game.player.position[2] / UPPER
        self._levels[LOWER].set_color_scale(*shaded((1, 1, 1), round(light, 2)), 1)

    def close(self) -> None:
        """Stop listening. The nodes go with the game's root."""
        self.ignore_all()

    def _add_adrift(self, deck: Deck) -> NodePath:
        """Return a node at the pose that a module had when it was made a deck, with its picture under that."""
        level, (corners,), ((*_, neck, mouth), _) = self._levels[deck.z], deck.rooms.values(), deck.corridors[0]
        node, pose = level.attach_new_node("module"), pose_of(corners, neck, mouth)
        node.set_pos_hpr((*pose.at, 0), (pose.heading, 0, 0))
        build_deck(level, deck).wrt_reparent_to(node)
        return node

    def _update_fittings(self, wholeness: float, dt: float) -> None:
        ship = self._game.ship
        kinds: dict[Any, tuple[Callable[[NodePath, Any], Fitting], NodePath]] = {
            **{door: (DoorModel, self._levels[door.start[2]]) for door in ship.doors},
            **{crate: (CrateModel, self._levels[crate.z]) for crate in ship.crates},
            **dict.fromkeys(ship.lifts, (functools.partial(LiftModel, self._game.nav), self._game.root)),
        }
        for gone in self._fittings.keys() - kinds.keys():
            self._fittings.pop(gone).node.remove_node()
        for part, (kind, parent) in kinds.items():
            if part not in self._fittings:
                self._fittings[part] = kind(parent, part)
            fitting = self._fittings[part]
            fitting.update(dt)
            if isinstance(fitting, LiftModel):
                fitting.shaft.set_alpha_scale(round(1 if self._game.player.is_riding else 0.2 + 0.8 * wholeness, 2))

    def _update_effects(self, dt: float) -> None:
        for ripple, (age, radius) in list(self._ripples.items()):
            share = age / RIPPLE_TIME
            self._ripples[ripple] = age + dt, radius
            ripple.set_scale(radius * (1 - 0.9 * (1 - share) ** 2))
            ripple.set_alpha_scale(max(0, 1 - share))
            if share >= 1:
                del self._ripples[ripple]
                ripple.detach_node()
        lure = self._game.lure
        if lure and (age := self._game.world.time - lure.time) < LURE_TIME:
            share = min(1, age / THROW_TIME)
            arc = 4 * THROW_HEIGHT * share * (1 - share)
            self._lure.set_pos(*between(lure.start[:2], lure.end[:2], share), lure.end[2] + arc)
            self._lure.show()
        else:
            self._lure.hide()

    def _update_pod(self, dt: float) -> None:
        """Keep the pod docked at the bow of its deck, until it flies."""
        ship = self._game.ship
        if self._game.ending is Ending.ESCAPED:
            self._flown = min(self._flown + dt, FLIGHT_TIME)
            self._flame.show()
        hull = ship.decks[ship.pod.z].hull
        bow = max(x for x, _ in hull)
        x, y = middle([corner for corner in hull if corner[0] > bow - HAIR])
        self._pod.reparent_to(self._levels[ship.pod.z])
        self._pod.set_pos(x + 0.6 + POD_THRUST * self._flown**2 / 2, y, ship.pod.z - 0.2)

    def _on_noise(self, source: Xyz, carry: float) -> None:
        colour: Colour = YELLOW if carry == LURE_CARRY else WHITE
        self._add_ripple(source, carry * RIPPLE_SHARE, (*colour, carry / LURE_CARRY))

    def _on_forcing(self, event: Event) -> None:
        if isinstance(door := self._fittings.get(event.other), DoorModel):
            door.force()

    def _add_ripple(self, place: Xyz, radius: float, paint: tuple[float, float, float, float]) -> None:
        ring = Mesh("ripple")
        ring.add_ring((0, 0), (0.8, 1), 0, ((*paint[:3], 0), paint))
        node = ring.attach_to(self._game.root, is_clear=True)
        node.set_pos(*place[:2], place[2] + 0.05)
        self._ripples[node] = 0.0, radius
