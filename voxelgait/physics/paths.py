"""Parameter paths: the address of any value in a scene, such as materials.silicone.modulus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from voxelgait.errors import SceneError, UnknownPath, suggest
from voxelgait.physics.model import Model, explain

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Parameter:
    """A value in a scene, with what its field declares about it."""

    path: str
    value: Any
    annotation: Any
    help: str = ""
    low: float | None = None
    high: float | None = None
    unit: str = ""
    shown_in: str = ""
    refers_to: str = ""
    wraps: bool = False
    advanced: bool = False
    hidden: bool = False


def children(node: Any) -> Mapping[str, Any]:
    """What the next segment of a path can name; empty at a plain value."""
    if isinstance(node, Model):
        return {name: getattr(node, name) for name in type(node).model_fields}
    if isinstance(node, tuple) and hasattr(node, "_asdict"):
        return node._asdict()
    return node if isinstance(node, dict) else {}


def describe(root: Model, path: str) -> Parameter:
    node: Any = root
    field = FieldInfo()
    segments = path.split(".")
    for depth, segment in enumerate(segments):
        child = _child(node, segment, ".".join(segments[:depth]))
        if isinstance(node, Model):
            field = type(node).model_fields[segment]
        node = child
    return _parameter(path, node, field)


def walk(node: Any, under: str = "", field: FieldInfo | None = None) -> Iterator[Parameter]:
    """Every plain value below a node, apart from hidden fields."""
    for key, child in children(node).items():
        own = type(node).model_fields[key] if isinstance(node, Model) else field or FieldInfo()
        found = _parameter(_join(under, key), child, own)
        if found.hidden:
            continue
        if isinstance(child, dict) or children(child):
            yield from walk(child, found.path, own)
        else:
            yield found


def replace(root: M, changes: Mapping[str, Any]) -> M:
    """A validated copy with all changes made at once. What is untouched is shared."""
    return _replace(root, {tuple(path.split(".")): value for path, value in changes.items()}, "")


def _replace(node: Any, changes: dict[tuple[str, ...], Any], under: str) -> Any:
    node = changes.pop((), node)
    if not changes:
        return node
    values = dict(_addressable(node))
    by_key: dict[str, dict[tuple[str, ...], Any]] = {}
    for path, value in changes.items():
        by_key.setdefault(path[0], {})[path[1:]] = value
    for key, below in by_key.items():
        adds_entry = isinstance(node, dict) and () in below
        child = None if adds_entry else _among(values, key, under)
        values[key] = _replace(child, below, _join(under, key))
    if isinstance(node, dict):
        return values
    if type(node) is tuple:
        return tuple(values.values())
    try:
        return type(node)(**values)
    except ValidationError as error:
        raise SceneError(explain(error, under)) from None


def _addressable(node: Any) -> Mapping[str, Any]:
    """A list of numbers is one parameter, but a path may still name its entries, as brain.weights.3 does."""
    if type(node) is tuple and node and isinstance(node[0], float):
        return {str(index): value for index, value in enumerate(node)}
    return children(node)


def _child(node: Any, key: str, under: str) -> Any:
    return _among(_addressable(node), key, under)


def _among(known: Mapping[str, Any], key: str, under: str) -> Any:
    if key not in known:
        raise UnknownPath(f"There is no parameter '{_join(under, key)}'. {suggest(key, known)}")
    return known[key]


def _join(under: str, key: str) -> str:
    return f"{under}.{key}" if under else key


def _parameter(path: str, value: Any, field: FieldInfo) -> Parameter:
    def limit(*names: str) -> float | None:
        return next((getattr(rule, n) for rule in field.metadata for n in names if hasattr(rule, n)), None)

    extra: Any = field.json_schema_extra or {}
    return Parameter(
        path, value, field.annotation, field.description or "", limit("ge", "gt"), limit("le", "lt"), **extra
    )
