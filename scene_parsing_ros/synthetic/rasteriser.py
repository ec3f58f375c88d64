"""Draws a room's surfaces with OpenGL, which needs no display."""

import functools
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Array, Camera, Cuboid, Pixels
from scene_parsing_ros.synthetic.meshes import Part
from scene_parsing_ros.synthetic.room import Piece, Room
from scene_parsing_ros.synthetic.viewpoints import HEIGHT, WIDTH, Viewpoint

NEAR, FAR = 0.05, 300.0
WHITE = np.full((1, 1, 3), 255, np.uint8)


@dataclass(frozen=True, eq=False)
class Raster:
    """Unlit colour, whether it glows, the normal in the room's frame, depth, and an index into the room's pieces."""

    albedo: Array
    glow: Array
    normals: Array
    depth: Array
    pieces: Array


@functools.cache
def _opengl() -> Any:
    """One context a process: an object that is collected deletes its name in whichever context is current."""
    import torchvision  # noqa: F401 (it loads Triton, whose LLVM crashes the process if Mesa's is loaded first)

    try:
        gl = moderngl.create_context(standalone=True, backend="egl")
    except Exception as error:  # moderngl raises nothing narrower
        raise SceneParsingError(
            f"Cannot start OpenGL ({first_line(error)}). Run `apt install libegl1 libgl1 libgl1-mesa-dri`."
        ) from error
    gl.gc_mode = "auto"
    gl.enable(moderngl.DEPTH_TEST)
    return gl


class Rasteriser:
    def __init__(self) -> None:
        self._gl = _opengl()
        self._program = self._gl.program(
            *(Path(__file__).with_name(f"room.{end}").read_text() for end in ("vert", "frag"))
        )
        size = (WIDTH, HEIGHT)
        targets = [
            self._gl.renderbuffer(size, 4),
            self._gl.renderbuffer(size, 4),
            self._gl.renderbuffer(size, 2, dtype="f4"),
        ]
        self._target = self._gl.framebuffer(targets, self._gl.depth_renderbuffer(size))
        self._arrays: weakref.WeakKeyDictionary[Part, Any] = weakref.WeakKeyDictionary()
        self._textures: dict[int, tuple[Pixels, Any]] = {}

    def __call__(self, room: Room, viewpoint: Viewpoint) -> Raster:
        camera_from_room = np.linalg.inv(_matrix(viewpoint.room_from_camera, viewpoint.position))
        clip_from_room = _projection(viewpoint.camera) @ camera_from_room
        self._program["clip_from_room"].write(clip_from_room.T.astype("f4").tobytes())
        self._target.use()
        self._target.clear()
        for index, piece in reversed(list(enumerate(room.pieces))):  # the shell last, since most of it is hidden
            if _may_be_seen(piece.cuboid, clip_from_room):
                self._program["piece"] = index
                self._draw(piece)
        albedo, normals = (self._read(attachment, 4, "u1") / np.float32(255) for attachment in (0, 1))
        depth, pieces = np.moveaxis(self._read(2, 2, "f4"), 2, 0)
        return Raster(albedo[..., :3], albedo[..., 3], 2 * normals[..., :3] - 1, depth.copy(), pieces.astype(int))

    def _read(self, attachment: int, channels: int, dtype: str) -> Array:
        data = self._target.read(components=channels, attachment=attachment, dtype="f1" if dtype == "u1" else dtype)
        return np.frombuffer(data, dtype).reshape(HEIGHT, WIDTH, channels)

    def _draw(self, piece: Piece) -> None:
        cuboid, paints = piece.cuboid, piece.design.paints
        self._program["room_from_piece"].write(_matrix(cuboid.rotation, cuboid.center).T.astype("f4").tobytes())
        self._program["size"] = tuple(cuboid.size)
        for number, part in enumerate(piece.design.mesh.parts):
            paint = paints[number % len(paints)] if paints and (part.paintable or paints[0].glows) else None
            own_colour = part.vertices[0, 8:].clip(min=0.02) if piece.design.mesh.credit else 1.0
            self._program["tint"] = tuple(paint.colour / own_colour) if paint else (1.0, 1.0, 1.0)
            self._program["period"] = paint.period if paint else 0.0
            self._program["glows"] = bool(paint and paint.glows and not part.paintable)
            self._texture(paint.texture if paint else WHITE if part.texture is None else part.texture).use()
            self._array(part).render()

    def _array(self, part: Part) -> Any:
        if part not in self._arrays:
            layout = [(self._gl.buffer(part.vertices.tobytes()), "3f 3f 2f 3f", "position", "normal", "uv", "colour")]
            indices = self._gl.buffer(part.faces.astype("u4").tobytes())
            self._arrays[part] = self._gl.vertex_array(self._program, layout, indices)
        return self._arrays[part]

    def _texture(self, pixels: Pixels) -> Any:
        if id(pixels) not in self._textures:
            texture = self._gl.texture(pixels.shape[1::-1], 3, pixels.tobytes())
            texture.build_mipmaps()
            texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
            self._textures[id(pixels)] = pixels, texture  # holding the pixels keeps their id from being reused
        return self._textures[id(pixels)][1]


def _matrix(rotation: Array, translation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def _projection(camera: Camera) -> Array:
    """The optical y axis stays OpenGL's y, so that rows are read back from the top."""
    return np.array(
        [
            [2 * camera.fx / camera.width, 0, (2 * camera.cx + 1) / camera.width - 1, 0],
            [0, 2 * camera.fy / camera.height, (2 * camera.cy + 1) / camera.height - 1, 0],
            [0, 0, (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)],
            [0, 0, 1, 0],
        ]
    )


def _may_be_seen(cuboid: Cuboid, clip_from_room: Array) -> bool:
    clip = cuboid.corners @ clip_from_room[:, :3].T + clip_from_room[:, 3]
    return not ((clip[:, :3] > clip[:, 3:]).all(0).any() or (clip[:, :3] < -clip[:, 3:]).all(0).any())
