"""Loading the glTF models."""

import functools
import sys
from pathlib import Path

import gltf
from panda3d.core import ColorAttrib, Filename, NodePath

PACKAGE = Path(__file__).resolve().parent
FOLDERS: tuple[Path, ...] = (PACKAGE / "models", PACKAGE.parent / "models")  # in a wheel, and in a checkout
if getattr(sys, "frozen", False):  # then `__file__` names no real file
    FOLDERS = (Path(sys.executable).parent / "models",)


def model_file(name: str) -> Path:
    """Return the file of a model."""
    for folder in FOLDERS:
        if (file := folder / f"{name}.glb").is_file():
            return file
    raise FileNotFoundError(f"the model {name}.glb is not in {' or '.join(map(str, FOLDERS))}")


def copy_model(name: str, parent: NodePath) -> NodePath:
    """Put a copy of a model under a node."""
    return _load_model(name).copy_to(parent)


@functools.cache
def _load_model(name: str) -> NodePath:
    """Load a model, to be drawn in its vertex colours: unlike glTF's materials, those need no shaders."""
    model = NodePath(gltf.load_model(Filename.from_os_specific(str(model_file(name)))))
    model.set_material_off(1)
    model.set_texture_off(1)
    model.set_attrib(ColorAttrib.make_vertex(), 1)
    for part in model.find_all_matches("**/glow"):
        part.set_light_off()
    return model
