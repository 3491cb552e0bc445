"""The overlay's labels, which say in words why agents are not moving."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from panda3d.core import LVector3, NodePath, TextNode

from navplugin.layout.parts import Door, Lift, Link
from navplugin.panda.levels.names import node_name
from navplugin.panda.overlay.screen import LINE, Screen
from navplugin.panda.quads import Colour
from navplugin.sim.activity import Activity
from navplugin.sim.records import AgentRecord, Record

MAX_LABELS, MAX_TRIED = 32, 80  # in one frame: labels shown, and those for which room is looked for
MAX_NAME = 24  # characters
PHRASES = {
    Activity.OPENING_DOOR: "opening",
    Activity.QUEUING: "queuing for",
    Activity.ON_LINK: "on a link, waiting for",
    Activity.MAKING_WAY: "making way for",
    Activity.WAITING: "waiting for",
    Activity.BLOCKED: "blocked by",
}


class Label(NamedTuple):
    """What is said about an agent."""

    agent: AgentRecord
    activity: Activity
    cause: Record | Door | Link | Lift | None
    colour: Colour


def name_of(thing: Record | Door | Link | Lift) -> str:
    """Return the name of a part, or of an agent's or a body's node; or failing that its id."""
    if isinstance(thing, Door | Link | Lift):
        return thing.name
    node = thing.binding.link.node if thing.binding else None
    name = "" if node is None or node.is_empty() else node_name(node)
    return name or f"{'agent' if isinstance(thing, AgentRecord) else 'body'} {thing.id}"


def can_show(character: str, text: TextNode) -> bool:
    """Say whether a character is no control, and is in a text's font. On Windows, Panda3D's have only 16 bits."""
    is_plain = unicodedata.category(character)[0] not in "CZ" and ord(character) <= 0xFFFF
    return character == " " or (is_plain and text.has_character(character))  # type: ignore[arg-type]  # a stub's slip


def legible(name: str, text: TextNode) -> str:
    """Return a name on one short line, with an escape for each character that is a control, or that the font lacks."""
    shown = "".join(
        each if can_show(each, text) else each.encode("unicode_escape").decode() for each in name[:MAX_NAME]
    )
    return shown + "..." * (len(name) > MAX_NAME)


class Labels:
    """Labels under agents' feet. One that would cover another is left out."""

    def __init__(self, screen: Screen) -> None:
        self._screen, self.node = screen, screen.node.attach_new_node("labels")
        self._shown: dict[AgentRecord, tuple[Label, NodePath, float]] = {}  # with half of each one's width

    def update(self, labels: Iterable[tuple[Label, float, float]]) -> None:
        """Show labels at places on the screen. Those that are shown already keep their room, so that none blinks."""
        former, self._shown = self._shown, {}
        taken: list[tuple[float, float, float]] = []
        in_turn = sorted(labels, key=lambda each: (each[0].activity is Activity.IDLE, each[0].agent not in former))
        for label, x, y in in_turn[:MAX_TRIED]:
            if len(taken) >= MAX_LABELS:
                break
            known = former.get(label.agent)
            is_same = known is not None and known[0] == label
            half = known[2] if known and is_same else 0.23 * len(self._words(label))
            if not any(abs(y - b) < LINE and abs(x - a) < half + other for a, b, other in taken):
                shown = self._shown[label.agent] = former.pop(label.agent) if is_same else self._written(label)
                shown[1].set_pos(LVector3.rfu(x, 0, y - 1.3 * LINE))
                taken.append((x, y, shown[2]))
        for _, node, _ in former.values():
            node.remove_node()

    def _written(self, label: Label) -> tuple[Label, NodePath, float]:
        text, node = self._screen.add_text(self.node, label.colour)
        text.set_align(TextNode.A_center)
        text.set_wtext(self._words(label, lambda name: legible(name, text)))
        return label, node, text.get_width() / 2

    @staticmethod
    def _words(label: Label, spelled: Callable[[str], str] = lambda name: name[:MAX_NAME]) -> str:
        reason = label.activity.value
        if label.cause is not None:
            reason = f"{PHRASES[label.activity]} {spelled(name_of(label.cause))}"
        return f"{spelled(name_of(label.agent))}: {reason}"
