"""Text maps, Moving AI's maps and PandAI's navmeshes."""

import math
import re

import numpy as np
import pytest
from layouts import SAMPLES, SHARED, contents, drawing, loaded, navmesh, needs_shared, refusal

from navplugin import Layout, World

HEADER = "type octile\nheight 2\nwidth 3\nmap\n"
YARD = ".#. .#. ..."


def test_a_text_map_is_the_array_that_it_draws():
    walkable = [[0, 0, 0, 0, 0], [0, 1, 0, 1, 0], [0, 1, 1, 1, 0], [0, 0, 1, 0, 0]]
    options = {"tile_size": 2, "cell_size": 0.5}
    assert contents(Layout.load(SAMPLES / "yard.txt", **options)) == contents(Layout.from_array(walkable, **options))
    assert contents(Layout.load(SAMPLES / "yard.txt", flip_y=True)) == contents(Layout.from_array(walkable[::-1]))


def test_a_text_map_may_block_with_other_characters(tmp_path):
    assert "give the characters that block as `blocking`" in refusal(tmp_path / "a.txt", "010\n000")
    assert drawing(loaded(tmp_path / "a.txt", "01█\n0#0", blocking="1█"), 3, 2) == ".## ..."


@pytest.mark.parametrize(
    "rows",
    [
        ["# ### #", "       ", "#######"],
        ["   ", "#.#", "   "],
        ["     ", " ### ", " # # ", " ### ", "     "],
        ["  #  ", "  #  "],
        ["#  ", "#  "],
        ["#", " ", " ", "#"],
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rows_and_columns_of_spaces_are_floor(tmp_path, rows, line_end):
    drawn = Layout.from_array([[mark != "#" for mark in row] for row in rows])
    for text in (line_end.join(rows), line_end.join(["", *rows, "", ""])):
        assert contents(loaded(tmp_path / "a.txt", text)) == contents(drawn)


@pytest.mark.parametrize("text", ["###  \n# #  \n###  ", "###\n# #  \n### ", "### \n#.# \n### "])
def test_spaces_after_a_drawing_that_is_complete_are_not_part_of_it(tmp_path, text):
    assert contents(loaded(tmp_path / "a.txt", text)) == contents(Layout.from_array([[0] * 3, [0, 1, 0], [0] * 3]))


def test_moving_ai_ground_and_swamp_are_open():
    assert drawing(Layout.load(SAMPLES / "yard.map"), 5, 3) == ".#... .#.#. ...#."
    assert drawing(Layout.load(SAMPLES / "yard.map", blocking="@OS"), 5, 3) == ".#..# ..... ...#."


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.txt", "Level 1\n\n#.#\n#.#", 1, "this row has 7 tiles, but the map is 3 wide"),
        ("a.txt", "# #\n\n###\n# #", 2, "may be a row of floor"),
        ("a.txt", "###\n#\t#", 2, "use spaces"),
        ("a.map", HEADER + "...", 5, "says 2 rows, but there are only 1"),
        ("a.map", HEADER + "...\n...\n...", 7, "says 2 rows, but there are more"),
        ("a.map", HEADER + "...\n....", 6, "has 4 tiles"),
        ("a.map", HEADER + "...\n.?.", 6, "'?', in column 2"),
        ("a.map", HEADER.replace("width", "widht"), 3, "did you mean 'width'"),
        ("a.map", HEADER.replace("2", "two"), 2, "whole number"),
        ("a.map", HEADER.replace("width 3\n", ""), 3, "the height and the width"),
        ("a.csv", "name,age\nAda,36", 1, "not a PandAI navmesh"),
        ("a.csv", navmesh(YARD).replace("PosY", "Y"), 2, "no column PosY"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5", "0.5,half", 1), 3, "PosY must be a plain number"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5", "0,5,0,5", 1), 3, "put semicolons between them"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5", '0.5,"1,000"', 1), 3, "decimal mark"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5,0", "0.5,0.5,4", 1), 3, "bake the level's model"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5,0", "0.5,40.5,0", 1), 3, "beyond the Grid Size of 3"),
        ("a.csv", navmesh(YARD).replace("0.5,0.5,0", "0.5,0.8,0", 1), 3, "off the grid of 1 by 1"),
        ("a.csv", "\n".join(navmesh(YARD).split("\n")[:8]), 3, "cut short"),
        ("a.csv", "\n".join(navmesh(YARD).split("\n")[:11]), 11, "cut short"),
        ("a.csv", navmesh("## ##"), 6, "no open cell"),
    ],
)
def test_a_fault_is_reported_with_its_line_and_cause(tmp_path, name, text, line, cause):
    message = refusal(tmp_path / name, text)
    assert message.startswith(f", line {line}: ")
    assert cause in message


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("tile", [(2, 2), (1, 3), (4.6683, 4.6324), (0.7, 1.13)])
def test_navmesh_cells_are_where_their_positions_say(tmp_path, tile, swapped):
    corner = (-70.3, 12.9, 5)
    layout = loaded(tmp_path / "navmesh.csv", navmesh(YARD, tile, corner, swapped))
    for shift in (-0.43, 0.43):  # each wall is within a sixteenth of a cell of its place
        assert drawing(layout, 3, 3, tile, np.add(corner[:2], np.multiply(tile, shift))) == YARD
    start, goal = ((corner[0] + column * tile[0], corner[1] + tile[1] / 2) for column in (0.5, 2.5))
    path = World(layout).find_path(start, goal, radius=0.35 * min(tile))
    assert path.points[[0, -1]] == pytest.approx(np.array([(*start, 5), (*goal, 5)]))
    assert path.points[:, 1].max() > corner[1] + 2 * tile[1]


def test_a_navmesh_of_lone_cells_keeps_the_gaps_between_them(tmp_path):
    assert drawing(loaded(tmp_path / "navmesh.csv", navmesh(".#. ### .#.")), 3, 3) == ".#. ### .#."


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , ").upper(),
        lambda text: re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', text),
        lambda text: "My level,,\n,,,\n" + text.replace("\n", ",,\n") + ",,,,\n",
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.split("\n")),
    ],
)
def test_a_navmesh_that_went_through_a_spreadsheet_reads_the_same(tmp_path, respell):
    text = respell((SAMPLES / "yard.csv").read_text())
    assert contents(loaded(tmp_path / "yard.csv", text)) == contents(Layout.load(SAMPLES / "yard.csv"))


@needs_shared
def test_all_900_cells_of_a_real_navmesh_are_open():
    file = SHARED / "levels" / "pandai_navmesh.csv"
    rows = np.loadtxt(file, delimiter=",", skiprows=2)
    centres = rows[(rows[:, :2] == 0).all(axis=1), 7:]
    world = World(Layout.load(file))
    assert len(centres) == 900
    for centre in centres[1:]:
        assert world.find_path(centres[0], centre).length == pytest.approx(math.dist(centres[0], centre), abs=1e-3)
    assert world.find_path(centres[0], centres[0] - (5, 0, 0)) is None


@needs_shared
def test_a_real_moving_ai_map_agrees_with_its_scenario():
    world = World(Layout.load(SHARED / "grids" / "den520d.map"))
    for line in (SHARED / "grids" / "den520d.map.scen").read_text().strip().splitlines()[20::40]:
        x, y, u, v, optimal = map(float, line.split()[4:])
        assert 0.9 * optimal < world.find_path((x + 0.5, y + 0.5), (u + 0.5, v + 0.5)).length < 1.03 * optimal
