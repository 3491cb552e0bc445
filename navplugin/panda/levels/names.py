"""Reads nodes' names and tags, which a model file may have given in bytes that are not UTF-8."""

from collections.abc import Callable

from panda3d.core import NodePath, PandaNode

from navplugin.errors import NavError


def node_name(node: NodePath | PandaNode) -> str:
    """Return a node's name, with an escape for each byte that is not UTF-8."""
    return _escaped(node.get_name)


def node_tag(node: PandaNode, key: str) -> str:
    """Return the value of a node's tag, with escapes as in its name."""
    return _escaped(node.get_tag, key)


def node_tags(node: PandaNode) -> dict[str, str]:
    """Return all of a node's tags."""
    try:
        keys = node.get_tag_keys()
    except UnicodeDecodeError:
        raise NavError(f"node {node_name(node)!r} has a tag whose name is not UTF-8; rename or remove that") from None
    return {key: node_tag(node, key) for key in keys}


def _escaped(read: Callable[..., str], *arguments: str) -> str:
    try:
        return read(*arguments)
    except UnicodeDecodeError as error:
        return error.object.decode(errors="backslashreplace")
