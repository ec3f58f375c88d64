"""Other photographs that the same camera could have taken: mirrored, zoomed and lit differently."""

from dataclasses import replace

import cv2
import numpy as np

from scene_parsing_ros.geometry import Array, Frame, Pixels, TrueObject, Truth

ASPECT = 4 / 3  # every view has it, so that any frames can share a batch
MAX_ZOOM = 1.45
MIN_SHARE_KEPT = 0.3  # of an object's box; with less left in a crop it is no longer required
MIRROR = np.diag([-1.0, 1.0, 1.0])
SWAP_LEFT_AND_RIGHT = np.diag([1.0, -1.0, 1.0])  # keeps a mirrored cuboid's axes right-handed


def view_of(frame: Frame, truth: Truth, number: int, random: np.random.Generator) -> tuple[Frame, Truth]:
    """View 0 is the frame itself and view 1 its mirror image. Later ones are also zoomed and relit."""
    zoom = 1.0 if number < 2 else MAX_ZOOM ** random.random() ** 1.5
    width = round(min(frame.camera.width, frame.camera.height * ASPECT) / zoom)
    height = min(round(width / ASPECT), frame.camera.height)
    left, top = random.integers([frame.camera.width - width + 1, frame.camera.height - height + 1]).tolist()
    frame, truth = cropped(frame, truth, left, top, width, height)
    if number % 2:
        frame, truth = mirrored(frame, truth)
    return (frame if number < 2 else replace(frame, image=_relit(frame.image, random))), truth


def cropped(frame: Frame, truth: Truth, left: int, top: int, width: int, height: int) -> tuple[Frame, Truth]:
    window = np.s_[top : top + height, left : left + width]
    objects = []
    for true in truth.objects:
        box = (true.box - [left, top, left, top]).clip(0, [width, height, width, height])
        if _area(box) > 0:
            objects.append(replace(true, box=box, valid=true.valid and _area(box) > MIN_SHARE_KEPT * _area(true.box)))
    return (
        replace(
            frame,
            image=frame.image[window],
            camera=frame.camera.cropped(left, top, width, height),
            depth=None if frame.depth is None else frame.depth[window],
        ),
        replace(truth, objects=tuple(objects), classes=None if truth.classes is None else truth.classes[window]),
    )


def mirrored(frame: Frame, truth: Truth) -> tuple[Frame, Truth]:
    def mirror(true: TrueObject) -> TrueObject:
        left, top, right, bottom = true.box
        cuboid = true.cuboid.transformed(MIRROR)
        box = np.array([frame.camera.width - right, top, frame.camera.width - left, bottom])
        return TrueObject(replace(cuboid, rotation=cuboid.rotation @ SWAP_LEFT_AND_RIGHT), box, true.valid)

    return (
        replace(
            frame,
            image=frame.image[:, ::-1].copy(),
            camera=frame.camera.mirrored(),
            depth=None if frame.depth is None else frame.depth[:, ::-1],
            up=None if frame.up is None else MIRROR @ frame.up,
        ),
        replace(
            truth,
            objects=tuple(map(mirror, truth.objects)),
            planes=None if truth.planes is None else tuple(plane.transformed(MIRROR) for plane in truth.planes),
            classes=None if truth.classes is None else truth.classes[:, ::-1],
        ),
    )


def _area(box: Array) -> float:
    return float((box[2] - box[0]) * (box[3] - box[1]))


def _relit(image: Pixels, random: np.random.Generator) -> Pixels:
    gain = np.exp(random.normal(0, 0.15) + random.normal(0, 0.07, 3))
    curve = 255 * gain * np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.2))
    saturation = random.uniform(0.4, 1.3)
    mixed = cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3)
    return cv2.LUT(mixed, curve.clip(0, 255).astype(np.uint8)[None])
