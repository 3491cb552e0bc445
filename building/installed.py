"""The Windows Python's `sitecustomize`: it takes the project from the installed wheel, even within the checkout."""

import site
import sys
from importlib.machinery import ModuleSpec, PathFinder


class InstalledFirst:
    """Finds the wheel's packages before `sys.path` is looked at."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Return where one of them is installed."""
        return PathFinder.find_spec(name, site.getsitepackages()) if name in ("navplugin", "demo_ship") else None


sys.meta_path.insert(0, InstalledFirst())
