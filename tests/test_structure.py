"""The check that refuses import circles, and uses of another file's private names."""

import pytest

from building.structure import main


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    """Write the package `game`, and return the check's exit status and what it printed."""

    def run(files, folder="game"):
        monkeypatch.chdir(tmp_path)
        for name, text in ({"__init__.py": ""} | files).items():
            path = tmp_path / "game" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return main([folder]), capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    "way_back",
    [
        "import game.first",
        "from game import first",
        "from game.first import Thing",
        "from . import first",
        "from .first import Thing",
        "if TYPE_CHECKING:\n    from game.first import Thing",
        "def later():\n    from game.first import Thing",
        "importlib.import_module('game.first')",
    ],
)
def test_a_circle_is_refused_however_it_is_closed(check, way_back):
    files = {"first.py": "import game.second", "second.py": "import game.third", "user.py": "import game.first"}
    status, printed = check(files | {"third.py": way_back})
    assert status == 1
    assert "game/third.py imports first.py" in printed
    assert "Files in import circles: 3 " in printed


def test_imports_that_run_one_way_pass(check):
    assert check({"top.py": "from game import left, low", "left.py": "import game.low, os", "low.py": ""})[0] == 0


def test_a_circle_is_found_in_a_folder_within_the_package(check):
    files = {"inner/__init__.py": "", "inner/a.py": "import game.inner.b", "inner/b.py": "import game.inner.a"}
    assert check(files, "game/inner")[0] == 1


@pytest.mark.parametrize(("name", "status"), [("_kernels", 0), ("World", 1)])
def test_taking_a_lazy_name_from_the_package_is_a_circle_but_taking_the_kernels_is_not(check, name, status):
    files = {
        "__init__.py": "if TYPE_CHECKING:\n    from game.world import World",
        "_kernels.pyi": "from game.world import World",
        "world.py": f"from game import {name}",
    }
    assert check(files)[0] == status


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("agent._world._queues", 2),
        ("agent._world = None\nagent._world", 2),
        ("self._world._queues", 1),
        ("def use(_world):\n    return agent._world", 1),
        ("from game.other import _helper, public", 1),
        ("self._a, cls._b, super()._c, thing.__class__", 0),
        ("row._replace(), row._asdict(), row._fields, game._kernels\nfrom game import _kernels", 0),
        ("class A:\n    _a: int\n    def _b(self, other):\n        self._c = other._a, other._b, other._c", 0),
    ],
)
def test_only_another_files_private_names_are_counted(check, text, count):
    assert f"private names: {count} " in check({"user.py": text})[1]


@pytest.mark.parametrize(("more", "status"), [(9, 0), (10, 1)])
def test_thirty_uses_in_all_are_refused_and_listed_by_file(check, more, status):
    result, printed = check({"one.py": "agent._world\n" * 20, "two.py": "agent._row\n" * more})
    assert result == status
    assert "20 game/one.py: _world (20)" in printed


def test_a_folder_without_python_does_not_pass(check):
    with pytest.raises(SystemExit, match="2"):
        check({}, "misspelt")
