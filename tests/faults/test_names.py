"""Names with quotes, line ends and any script in them."""

import pytest
from promises import outline

from navplugin import EventKind, Layout, Outcome, World
from navplugin.cli.main import main

NAMES = [
    'it\'s "quoted" \'\'\' """',
    "two\nlines\r\nand\ta tab",
    "back\\slash\\",
    "[[room]]\nname = 'x' # {0} %s",
    "\0\x1a\x7f\x85\u2028\ufeff",
    " 艦橋 мостик جسر 🚀 e\u0301 ",
]


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_survives_saving_and_events_as_it_was_given(tmp_path, name, capsys):
    drawn = Layout()
    drawn.add_room("start", outline(0, 0, 3, 3))
    drawn.add_room(name, outline(3, 0, 6, 3))
    drawn.add_door(f"{name}door", (3, 0), (3, 3), keys=[name]).close()
    drawn.add_area(f"{name}area", outline(4, 0, 5, 3))
    drawn.add_room(f"{name}sealed", outline(9, 0, 12, 3))
    drawn.add_module(f"{name}module", [name])
    drawn.save(file := tmp_path / "ship.toml")
    layout = Layout.load(file)
    assert (list(layout), layout[f"{name}module"].parts) == (list(drawn), (name,))

    world, heard = World(layout), []
    for kind in (EventKind.DOOR_OPENED, EventKind.ROOM_ENTERED):
        world.on(kind, lambda event: heard.append(event.other.name))
    order = world.add_agent("start", team=name, keys=[name], costs={f"{name}area": 2}).go_to(name)
    for _ in range(12):
        world.step(0.25)
    assert (order.outcome, heard) == (Outcome.ARRIVED, [f"{name}door", name])

    assert main(["check", str(file)]) == 1
    fault, _summary = capsys.readouterr().out.splitlines()
    assert repr(f"{name}sealed") in fault
