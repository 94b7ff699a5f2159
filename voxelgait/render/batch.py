"""One Shapes record, uploaded and ready to draw."""

import ctypes

import numpy as np
from OpenGL import GL

from voxelgait.physics.frame import Array, Shapes
from voxelgait.render.colours import ColourScale, paint
from voxelgait.render.geometry import triangulate

POSITION, NORMAL, COLOUR, MARKS, SWELL, ID, INDICES = range(7)
_WHEN_ABSENT = {MARKS: (0.5, 0.5, 0, 0), SWELL: (0, 0, 0, 0)}


class Batch:
    def __init__(self, shapes: Shapes, smooth: bool) -> None:
        self.shapes = shapes
        triangles = triangulate(shapes, smooth)
        count, self._per_shape = triangles.positions.shape[:2]
        self._positions = triangles.positions
        self._indices = (triangles.indices + self._per_shape * np.arange(count)[:, None]).astype(np.uint32)
        self._array, self._buffers = int(GL.glGenVertexArrays(1)), GL.glGenBuffers(INDICES + 1)
        GL.glBindVertexArray(self._array)
        columns = {POSITION: triangles.positions, NORMAL: triangles.normals}
        columns |= {k: v for k, v in ((MARKS, triangles.marks), (SWELL, triangles.swell)) if v is not None}
        for location, values in columns.items():
            self._upload(location, np.ascontiguousarray(values, np.float32))
        self._absent = _WHEN_ABSENT.keys() - columns.keys()
        if shapes.ids is not None:
            self._upload_bytes(ID, shapes.ids.astype("<i4"))
        self._painted: tuple[tuple[object, ...], Array] | None = None
        self._solid = self._glass = self._order = np.empty(0, int)

    def paint(self, scale: ColourScale | None, highlight: Array, tint: str, see_through: bool) -> None:
        choices = scale, tint, see_through
        if self._painted and self._painted[0] == choices and np.array_equal(self._painted[1], highlight):
            return
        self._painted = choices, highlight
        colours = paint(self.shapes, scale, highlight, tint)
        if see_through:
            colours[:, 3] //= 4
        GL.glBindVertexArray(self._array)
        self._upload_bytes(COLOUR, np.ascontiguousarray(colours).view(np.uint32)[:, 0])
        alpha = colours[:, 3]
        self._solid, self._glass = np.flatnonzero(alpha == 255), np.flatnonzero((alpha > 0) & (alpha < 255))
        self._arrange(np.append(self._solid, self._glass))

    def draw(self) -> None:
        self._draw(0, len(self._order))

    def draw_solid(self) -> None:
        self._draw(0, len(self._solid))

    def draw_glass(self, back: Array) -> None:
        """The see-through shapes, the farthest first."""
        if len(self._glass) > 1:
            nearness = self._positions[self._glass].mean(1) @ back
            self._arrange(np.append(self._solid, self._glass[np.argsort(nearness, kind="stable")]))
        self._draw(len(self._solid), len(self._glass))

    def delete(self) -> None:
        GL.glDeleteBuffers(len(self._buffers), self._buffers)
        GL.glDeleteVertexArrays(1, [self._array])

    def _arrange(self, order: Array) -> None:
        if not np.array_equal(order, self._order):
            self._order, indices = order, self._indices[order]
            GL.glBindVertexArray(self._array)
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._buffers[INDICES])
            GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, indices, GL.GL_STATIC_DRAW)

    def _draw(self, first: int, count: int) -> None:
        if not count:
            return
        GL.glBindVertexArray(self._array)
        for location in self._absent:
            GL.glVertexAttrib4f(location, *_WHEN_ABSENT[location])
        each = self._indices.shape[1]
        GL.glDrawElements(
            GL.GL_TRIANGLES, count * each, GL.GL_UNSIGNED_INT, ctypes.c_void_p(4 * first * each)
        )

    def _upload_bytes(self, location: int, words: Array) -> None:
        """Four bytes for each shape, which its vertices read as four fractions of 255."""
        self._upload(location, np.repeat(words, self._per_shape).view(np.uint8).reshape(-1, 4))

    def _upload(self, location: int, values: Array) -> None:
        sort = GL.GL_UNSIGNED_BYTE if values.dtype == np.uint8 else GL.GL_FLOAT
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[location])
        GL.glBufferData(GL.GL_ARRAY_BUFFER, values.nbytes, values, GL.GL_STATIC_DRAW)
        GL.glEnableVertexAttribArray(location)
        GL.glVertexAttribPointer(location, values.shape[-1], sort, sort == GL.GL_UNSIGNED_BYTE, 0, None)
