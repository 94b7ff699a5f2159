"""The triangles of an STL file, binary or ASCII, as exporters really write them."""

import re

import numpy as np

from voxelgait.errors import FileError
from voxelgait.io import files
from voxelgait.io.files import PathLike
from voxelgait.physics.frame import Array

HEADER_BYTES = 84  # the last four hold the count of triangles
RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_NAME = re.compile(r"solid\b.*?(?=\bfacet\s+normal\b|[\r\n]|$)")
_CORNER = re.compile(r"\bvertex\s+(\S+)\s+(\S+)\s+(\S+)")


def read_stl(path: PathLike) -> Array:
    """(n, 3, 3) corners, of all its solids. trimesh drops an unclosed solid, and trips over some names."""
    data = files.read_bytes(path)
    stated = int.from_bytes(data[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    if len(data) != HEADER_BYTES + stated * RECORD.itemsize:
        # A binary header may start with 'solid' too, so the facets decide.
        text = files.decode(data).lower()
        if re.search(r"\bouter\s+loop\s+vertex\b", text) or "\0" not in text:
            return _from_text(_NAME.sub("", text), path)
    return _from_records(data[HEADER_BYTES:], stated, path)


def _from_text(text: str, path: PathLike) -> Array:
    corners, facets = _CORNER.findall(text.replace(",", ".")), len(re.findall(r"\bfacet\b", text))
    if len(corners) != 3 * facets or len(re.findall(r"\bend\s*loop\b", text)) != facets:
        raise FileError(path, f"is cut short or damaged: its {facets} facets have {len(corners)} corners.")
    try:
        return np.array(corners, float).reshape(-1, 3, 3)
    except ValueError as error:
        raise FileError(path, f"has a corner that is not a number ({error!s:.80}).") from None


def _from_records(body: bytes, stated: int, path: PathLike) -> Array:
    """A writer that streams leaves the count at 0, and some add a byte or two of padding."""
    held = len(body) // RECORD.itemsize
    count = stated or held
    rest = body[count * RECORD.itemsize :]
    if count > held or (not stated and len(rest) > 4):
        raise FileError(path, f"is cut short: it ends after {held:,} triangles.")
    if count < held and rest.strip(b"\0\x1a\r\n "):
        raise FileError(
            path, f"states {stated:,} triangles, but is long enough for {held:,}. Export it again."
        )
    return np.frombuffer(body, RECORD, count)["corners"].astype(float)
