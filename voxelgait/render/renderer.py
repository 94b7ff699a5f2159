"""Draws a Shot with OpenGL 3.3, into whichever context is current."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from OpenGL import GL

from voxelgait.errors import VoxelgaitError
from voxelgait.physics.frame import Array, Frame, Mesh, Shapes
from voxelgait.physics.model import rgba
from voxelgait.render import annotations, shaders
from voxelgait.render.batch import Batch
from voxelgait.render.camera import box_corners
from voxelgait.render.colours import ColourScale
from voxelgait.render.gl import Canvas, Framebuffer, Pixels, Program, Texture, bind_framebuffer, switch
from voxelgait.render.look import Section, Shot
from voxelgait.render.outlines import outlines
from voxelgait.render.picking import PickMap

LIGHT = np.array([-0.38, -0.3, 0.875])
SHADOW_SIDE = 192
FLOOR_RADIUS = 1.3  # in distances from the eye to its target
SMALLEST_CELL = 5  # in pixels; a finer grid gives way to one five times coarser
ADVICE = "Update the graphics driver; on Linux, LIBGL_ALWAYS_SOFTWARE=1 draws without it."
SOFTWARE = (b"llvmpipe", b"softpipe", b"swiftshader", b"software", b"basic render")


class Renderer:
    """Keeps what it has uploaded for as long as the next shot still holds it."""

    def __init__(self) -> None:
        version = (GL.glGetString(GL.GL_VERSION) or b"none").decode(errors="replace")
        try:
            self._body, self._pick = Program(shaders.BODY), Program(shaders.PICK)
        except (RuntimeError, GL.error.Error) as error:
            raise VoxelgaitError(
                f"The 3D view needs OpenGL 3.3, but the driver offers {version}. {ADVICE}"
            ) from error
        self._silhouette, self._blur = Program(shaders.SILHOUETTE), Program(shaders.BLUR)
        self._floor, self._image = Program(shaders.FLOOR), Program(shaders.IMAGE)
        self.is_software = any(name in GL.glGetString(GL.GL_RENDERER).lower() for name in SOFTWARE)
        self._multisampled, self._picks = Framebuffer(samples=4), Framebuffer()
        self._hard_shadow, self._soft_shadow = Canvas(SHADOW_SIDE), Canvas(SHADOW_SIDE)
        self._shadow_of: tuple[Any, ...] = ()
        self._shadow_rectangle = np.zeros(4)
        GL.glBlendFuncSeparate(
            GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA
        )
        GL.glDepthFunc(GL.GL_LEQUAL)
        self._no_vertices = int(GL.glGenVertexArrays(1))
        self._batches: dict[tuple[Shapes, bool], Batch] = {}
        self._textures: dict[annotations.Patch, Texture] = {}
        self._frame = Frame()
        self._corners = box_corners(*self._frame.bounds())

    def draw(
        self,
        shot: Shot,
        target: int,
        size: Pixels,
        pixel_ratio: float = 1,
        antialias: bool = True,
        hint: str = "",
    ) -> None:
        """Into a framebuffer that has a depth buffer. Text and lines are `pixel_ratio` times their size."""
        scale, (bodies, overlays, on_top) = self._prepare(shot)
        view = self._view(shot, size, pixel_ratio)
        if shot.frame.floor:
            self._cast_shadow(shot, [own for own in bodies if not (own.shapes.marker or own.shapes.inside)])
        if antialias:
            self._multisampled.bind(size)
        else:
            bind_framebuffer(target, size)
        _clear(np.array(rgba(shot.look.theme.sky)) / 255)
        back = shot.camera.axes[2]
        layers = [(batches, batches is bodies) for batches in (bodies, overlays) if batches]
        self._body.use(**view, light=LIGHT, back=back, pixel_ratio=pixel_ratio)
        for batches, is_body in layers:
            _set_layer(self._body, shot, is_body)
            for batch in batches:
                switch(GL.GL_POLYGON_OFFSET_FILL, batch.shapes.inside or not is_body)  # it lies on the walls
                batch.draw_solid()
        self._draw_floor(shot, view["matrix"], size[1], pixel_ratio)
        for batches, is_body in layers:
            _set_layer(self._body, shot, is_body, see_through=True)
            for batch in batches:
                batch.draw_glass(back)
        if on_top:
            _set_layer(self._body, shot, is_body=False)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            GL.glEnable(GL.GL_BLEND)
            for batch in on_top:
                batch.draw()
        if antialias:
            self._multisampled.copy_to(target)
        self._draw_patches(annotations.lay_out(shot, scale, size, pixel_ratio, hint), size)

    def pick_map(self, shot: Shot, size: Pixels, pixel_ratio: float = 1) -> PickMap:
        _, layers = self._prepare(shot)
        view = self._view(shot, size, pixel_ratio)
        self._picks.bind(size)
        _clear(np.ones(4))  # reads back as -1
        GL.glDisable(GL.GL_DITHER)
        self._pick.use(**view)
        for number, batches in enumerate(layers):
            _set_layer(self._pick, shot, is_body=number == 0)
            if number == 2:
                GL.glDepthFunc(GL.GL_ALWAYS)
            for batch in batches:
                if batch.shapes.ids is not None:
                    batch.draw()
        ids = self._picks.colours().view("<i4")[..., 0]
        return PickMap(ids, self._picks.depths(), np.linalg.inv(view["matrix"]), pixel_ratio)

    def _prepare(self, shot: Shot) -> tuple[ColourScale | None, list[list[Batch]]]:
        """The colour scale, and the batches of the frame, of the overlays and of what is on top."""
        frame, look = shot.frame, shot.look
        if frame is not self._frame:
            self._frame, self._corners = frame, box_corners(*frame.bounds())
        scale = annotations.colour_scale(shot)
        forces = (frame.forces,) if look.forces and frame.forces else ()
        shown = (frame if look.markers else frame.without_markers()).shapes
        shown = tuple(each for each in shown if look.see_through or look.section or not each.inside)
        skin = shown[0] if look.see_through and shown and isinstance(shown[0], Mesh) else None
        chosen = outlines(shown, shot.highlight, look.theme.highlight) if scale else ()
        layers = [
            [(shapes, look.smooth and number == 0) for shapes in layer if len(shapes.colours)]
            for number, layer in enumerate((shown, (*shot.overlays, *chosen), (*forces, *shot.on_top)))
        ]
        wanted = {key for layer in layers for key in layer}
        for key in self._batches.keys() - wanted:
            self._batches.pop(key).delete()
        for key in wanted:
            if key not in self._batches:
                self._batches[key] = Batch(*key)
            self._batches[key].paint(scale, shot.highlight, look.theme.highlight, key[0] is skin)
        return scale, [[self._batches[key] for key in layer] for layer in layers]

    def _view(self, shot: Shot, size: Pixels, pixel_ratio: float) -> dict[str, Any]:
        camera = shot.camera
        farthest = np.linalg.norm(self._corners - camera.target, axis=1).max()
        reach = float(np.fmax(1.5 * farthest, 4 * camera.distance))
        pixel = camera.pixel_size(size[1] / pixel_ratio) / (1 if camera.orthographic else camera.distance)
        return {"matrix": camera.matrix(size, reach), "pixel": pixel}

    def _cast_shadow(self, shot: Shot, bodies: list[Batch]) -> None:
        """Flatten the bodies along the light into a small texture, and blur it. Orbiting reuses it."""
        if (subject := (*bodies, shot.look.section)) == self._shadow_of:
            return
        self._shadow_of = subject
        flatten = np.c_[np.eye(2), -LIGHT[:2] / LIGHT[2]]
        outline = self._corners @ flatten.T
        middle, side = (outline.min(0) + outline.max(0)) / 2, 1.1 * np.ptp(outline, axis=0).max() + 1e-12
        side = max(side, 4 * shot.frame.spacing)
        self._shadow_rectangle = np.r_[middle - side / 2, side, side]
        matrix = np.diag([0, 0, 0, 1.0])
        matrix[:2] = np.c_[flatten, -middle] * 2 / side
        self._hard_shadow.bind()
        _set_layer(self._silhouette, shot, is_body=True)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendEquation(GL.GL_MAX)
        # Seen from the light, the back faces are the lowest, and so tell how close a body is to the floor.
        GL.glCullFace(GL.GL_FRONT)
        self._silhouette.use(matrix=matrix, pixel=side / SHADOW_SIDE / 4, fading_height=side / 4)
        for batch in bodies:
            batch.draw()
        GL.glCullFace(GL.GL_BACK)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        self._soft_shadow.bind()
        self._hard_shadow.texture.bind()
        _set_flat(blend=False)
        self._rectangle(self._blur, matrix=np.eye(4), rectangle=(-1, -1, 2, 2))

    def _draw_floor(self, shot: Shot, matrix: Array, height: int, pixel_ratio: float) -> None:
        camera, theme, is_solid = shot.camera, shot.look.theme, shot.frame.floor
        cell = shot.frame.spacing
        cell *= 5 ** max(
            0, math.ceil(math.log(SMALLEST_CELL * camera.pixel_size(height / pixel_ratio) / cell, 5))
        )
        radius = FLOOR_RADIUS * camera.distance / cell
        target = np.array(camera.target[:2]) / cell
        middle, half = 5 * np.round(target / 5), radius + 5  # so that a bold line runs through the origin
        _set_flat(blend=False)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)  # from below, the floor is not in the way
        GL.glDepthMask(False)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(1, 2)
        if not is_solid:  # only a guide, behind everything
            GL.glDepthRange(1, 1)
            GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        sky, grid = _fractions(theme.sky), _fractions(theme.grid)
        if shot.look.ground == "floor":
            self._rectangle(
                self._floor,
                matrix=matrix,
                rectangle=np.r_[middle - half, 2 * half, 2 * half] * cell,
                sky=sky,
                ground=_fractions(theme.floor) if is_solid else sky,
                grid=grid if is_solid else (sky + grid) / 2,
                cells=2 * half,
                pixel_ratio=pixel_ratio,
                disc=(*(target - middle), 1 / radius),
            )
        GL.glDepthRange(0, 1)
        if is_solid:
            GL.glEnable(GL.GL_BLEND)
            self._soft_shadow.texture.bind()
            self._rectangle(
                self._image, matrix=matrix, rectangle=self._shadow_rectangle, opacity=theme.shadow
            )

    def _draw_patches(self, placed: Iterable[tuple[annotations.Patch, float, float]], size: Pixels) -> None:
        _set_flat(blend=True)
        from_pixels = np.array([(2 / size[0], 0, 0, -1), (0, -2 / size[1], 0, 1), (0, 0, 1, 0), (0, 0, 0, 1)])
        self._image.use(matrix=from_pixels, opacity=1)
        before, self._textures = self._textures, {}
        for patch, left, top in placed:
            if patch not in self._textures:
                self._textures[patch] = before.pop(patch) if patch in before else Texture(patch.rgba)
            self._textures[patch].bind()
            self._rectangle(self._image, rectangle=(round(left), round(top), patch.width, patch.height))
        for texture in before.values():
            texture.delete()

    def _rectangle(self, program: Program, **uniforms: Any) -> None:
        program.use(**uniforms)
        GL.glBindVertexArray(self._no_vertices)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)


def _clear(colour: Array) -> None:
    GL.glDepthMask(True)
    GL.glClearColor(*colour)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)


def _set_layer(program: Program, shot: Shot, is_body: bool, see_through: bool = False) -> None:
    is_cut = is_body and shot.look.section is not None
    # Mesa clips by a shader's distance even with clipping turned off, so the plane itself has to go.
    program.use(section=_section_plane(shot.look.section if is_cut else None))
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glDepthMask(not see_through)
    switch(GL.GL_BLEND, see_through)
    switch(GL.GL_CLIP_DISTANCE0, is_cut)
    switch(GL.GL_CULL_FACE, see_through or not is_cut)  # a cut body shows its inside
    switch(GL.GL_POLYGON_OFFSET_FILL, not is_body)  # an overlay wins where it lies on a body's face
    GL.glPolygonOffset(-0.25, -2)


def _set_flat(blend: bool) -> None:
    for capability in (GL.GL_DEPTH_TEST, GL.GL_CULL_FACE, GL.GL_CLIP_DISTANCE0, GL.GL_POLYGON_OFFSET_FILL):
        GL.glDisable(capability)
    switch(GL.GL_BLEND, blend)


def _section_plane(section: Section | None) -> Array:
    """Points on its positive side are kept."""
    if section is None:
        return np.array([0, 0, 0, 1])
    return np.r_[-np.eye(3)[section.axis], section.position] * (1 if section.hides_above else -1)


def _fractions(colour: str) -> Array:
    return np.array(rgba(colour)[:3]) / 255
