"""What holds for every format: encodings, multifiles, limits, and that no file gets anything but a NavError."""

import codecs
import re
import subprocess
import sys
from pathlib import Path

import pytest
from layouts import SAMPLES, contents, loaded, packed, refusal, tile_layer, tmj, tmx
from panda3d.core import Filename, Multifile, VirtualFileSystem

from navplugin import Layout, NavError

FILES = sorted(file for file in SAMPLES.iterdir() if file.suffix != ".nav")  # those are saved games
each_sample = pytest.mark.parametrize("sample", FILES, ids=lambda file: file.name)
SPELLINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": str.rstrip,
}


@each_sample
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, sample, spelling):
    text = SPELLINGS[spelling](sample.read_text(encoding="utf-8"))
    assert contents(loaded(tmp_path / sample.name.upper(), text)) == contents(Layout.load(sample))


@each_sample
def test_a_file_with_no_extension_is_told_by_its_text(tmp_path, sample):
    assert contents(loaded(tmp_path / "level", sample.read_bytes())) == contents(Layout.load(sample))


@each_sample
def test_whatever_is_loaded_can_be_saved(tmp_path, sample):
    Layout.load(sample).save(tmp_path / "saved.toml")
    assert contents(Layout.load(tmp_path / "saved.toml")) == contents(Layout.load(sample))


def test_xml_may_declare_an_old_encoding_and_other_text_is_told_to_be_utf_8(tmp_path):
    text = (SAMPLES / "vault.tmx").read_text(encoding="utf-8")
    assert "café" in loaded(tmp_path / "a.tmx", text.replace("UTF-8", "windows-1252").encode("cp1252"))
    assert re.match(", line 36: .*the encoding that it declares", refusal(tmp_path / "a.tmx", text.encode("cp1252")))
    assert refusal(tmp_path / "a.txt", "#.\n#é".encode("cp1252")).startswith(", line 2: this is not UTF-8 text")


@pytest.fixture
def mount(tmp_path):
    """Pack files into a multifile, and mount it on a folder that does not exist."""
    system, archive = VirtualFileSystem.get_global_ptr(), Filename.from_os_specific(str(tmp_path / "game.mf"))

    def pack(files):
        multifile = Multifile()
        assert multifile.open_write(archive)
        for name, text in files.items():
            (tmp_path / "loose").write_bytes(text.encode("utf-16"))
            multifile.add_subfile(name, Filename.binary_filename(Filename.from_os_specific(str(tmp_path / "loose"))), 6)
            multifile.flush()
        multifile.close()
        assert system.mount(archive, Filename.from_os_specific(str(tmp_path / "assets")), system.MF_read_only)
        return tmp_path / "assets"

    yield pack
    system.unmount_point(Filename.from_os_specific(str(tmp_path / "assets")))


def test_a_map_and_its_tileset_are_read_from_a_multifile(mount, monkeypatch, tmp_path):
    tileset = '<tileset><tile id="0"><properties><property name="collides" value="true"/></properties></tile></tileset>'
    level = tmj(tile_layer("ground", [1, 2, 2, 2, 2, 2]), tilesets=[{"firstgid": 1, "source": "../sets/a.tsx"}])
    file = mount({"maps/é.tmj": level, "sets/a.tsx": tileset}) / "maps" / "é.tmj"
    assert not file.exists()
    monkeypatch.chdir(tmp_path)
    pandas = Filename.from_os_specific(str(file))
    for name in (file, str(file), pandas, str(pandas), "assets/maps/é.tmj"):
        assert contents(Layout.load(name)) == contents(Layout.from_array([[0, 1, 1], [1, 1, 1]]))


def test_a_relative_name_is_not_looked_for_in_the_folder_that_the_game_has_left(monkeypatch, tmp_path):
    system = VirtualFileSystem.get_global_ptr()
    start = Filename(system.get_cwd())
    assert system.chdir(Filename.from_os_specific(str(SAMPLES)))
    monkeypatch.chdir(tmp_path)
    try:
        with pytest.raises(NavError, match="no such file"):
            Layout.load("yard.txt")
        assert contents(loaded(Path("yard.txt"), "#.")) == contents(Layout.from_array([[0, 1]]))
    finally:
        system.chdir(start)


def test_files_need_no_panda3d_and_cost_nothing_until_used(tmp_path):
    script = (
        "import sys, navplugin\n"
        "assert 'navplugin.layout.files' not in sys.modules\n"
        "for file in sys.argv[2:]: navplugin.Layout.load(file).save(sys.argv[1])\n"
        "assert 'panda3d' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.toml", *FILES], cwd=SAMPLES.parents[1], check=True)


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("nowhere.toml", {}, "nowhere.toml: cannot be read: no such file"),
        (SAMPLES, {}, "cannot be read: it is a folder"),
        *((name, {}, "a model, not a layout; make one of it with navplugin.bake") for name in ("a.GLB", "a.egg.pz")),
        *((name, {}, "expected the name of a file") for name in (None, 3, "", "a\0b")),
        (SAMPLES / "by_hand.toml", {"cell_size": 1}, "cell_size does not apply to a layout file"),
        (SAMPLES / "yard.csv", {"flip_y": True}, "flip_y does not apply to a PandAI navmesh"),
        (SAMPLES / "yard.txt", {"tile_size": 0}, "tile_size must be greater than zero"),
        (SAMPLES / "yard.txt", {"blocking": [1]}, "blocking must be names"),
        (SAMPLES / "yard.txt", {"flip_y": "no"}, "flip_y must be True or False"),
        (SAMPLES / "yard.txt", {"cell_size": 1e-5}, "use a larger cell_size"),
    ],
)
def test_bad_arguments_are_explained(file, options, cause):
    with pytest.raises(NavError, match=cause):
        Layout.load(file, **options)


OVERSIZED = {
    "empty.toml": (lambda: " \n", "the file is empty"),
    "picture.txt": (lambda: b"##\n\0\0\0", "line 2: this is binary data"),
    "deep.toml": (lambda: "version = 1\na = " + "[" * 100_000, "line 2: it has more than the limit of 64 brackets"),
    "dotted.toml": (lambda: "a." * 100_000 + "a = 1", "characters in a key"),
    "inline.toml": (lambda: "a = {" + "a." * 100_000 + "a = 1}", "dots in a key"),
    "digits.toml": (lambda: "\nversion = " + "9" * 9000, "line 2: a number is too long"),
    "long.toml": (lambda: "a = [" + "0," * 10**7 + "]", "limit of 10,000,000 values"),
    "blank.csv": (lambda: ",\n" * 5_000_001, "limit of 5,000,000 lines"),
    "parts.toml": (lambda: "version = 1\n" + "[[room]]\n" * 100_001, "limit of 100,000 parts"),
    "tall.txt": (lambda: "#.\n" * 50_001, "limit of 50,000 rows"),
    "wide.txt": (lambda: "#." * 25_001, "limit of 50,000 tiles in a row"),
    "vast.map": (lambda: "type octile\nheight 40000\nwidth 40000\nmap\n", "limit of 25,000,000 tiles"),
    "vast.tmx": (lambda: tmx("", width=10**9, height=10**9), "limit of 25,000,000 tiles"),
    "layers.tmj": (lambda: tmj(*[tile_layer("a", "")] * 9, width=4000, height=4000), "tiles in all its layers"),
    "lists.toml": (lambda: "a = [" + "[]," * 2_000_000, "limit of 2,000,000 lists and tables"),
    "lists.tmj": (lambda: '{"a": [' + "{}," * 2_000_000, "limit of 2,000,000 lists and objects"),
    "elements.tmx": (lambda: tmx("<a/>" * 2_000_000), "limit of 2,000,000 elements"),
    "objects.tmx": (lambda: tmx(f"<objectgroup>{'<object/>' * 100_001}</objectgroup>"), "limit of 100,000 objects"),
    "deep.tmj": (lambda: '{"layers":' * 100_000, "limit of 64 brackets"),
    "deep.tmx": (lambda: tmx("<group>" * 100_000), "limit of 64 elements"),
    "entity.tmx": (lambda: '<!DOCTYPE map [\n<!ENTITY a "aa">]><map>&a;</map>', "line 2: it declares an XML entity"),
    "swollen.tmj": (
        lambda: tmj(tile_layer("walls", packed([0] * 10**6, "zlib"), encoding="base64", compression="zlib")),
        "should have 6 tiles, but has more",
    ),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_file_beyond_the_limits_is_refused(tmp_path, name):
    make, cause = OVERSIZED[name]
    assert cause in refusal(tmp_path / name, make())


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.toml").open("wb") as stream:
        stream.truncate(2**26 + 1)
    with pytest.raises(NavError, match="limit of 67,108,864 bytes"):
        Layout.load(tmp_path / "huge.toml")
