"""Joins each image with its calibration, depth and pose. The node and bags both feed it."""

from collections import deque
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Frame
from scene_parsing_ros.io.calibration import ASPECT_TOLERANCE, Calibration, Lens
from scene_parsing_ros.io.camera_messages import decode_calibration, decode_image
from scene_parsing_ros.io.depth_messages import decode_depth, register
from scene_parsing_ros.io.transform_buffer import STALE_NS, NoTransformError, TransformBuffer, stamp_of
from scene_parsing_ros.settings import Settings

Role = Literal["camera_info", "depth", "depth_camera_info", "tf", "tf_static"]

WAIT_NS = 200 * 10**6  # for depth and TF that come after their image
DEPTH_SLOP_NS = 20 * 10**6
KEPT_DEPTHS = 24


class Pairing:
    """`expected` are the roles known to be on their way, which are waited for although none has been heard yet."""

    def __init__(self, settings: Settings, lens: Lens | None = None, expected: Collection[Role] = ()) -> None:
        self._settings, self._lens, self._unheard = settings, lens or Lens(), set(expected)
        self._infos: dict[Role, Any] = {}
        self._depths: deque[Any] = deque(maxlen=KEPT_DEPTHS)
        self._transforms = TransformBuffer()

    def add(self, role: Role, message: Any) -> None:
        self._unheard.discard(role)
        if role in ("tf", "tf_static"):
            self._transforms.add(message, static=role == "tf_static")
        elif role == "depth":
            self._depths.append(message)
        else:
            self._infos[role] = message

    @property
    def calibrated(self) -> bool:
        return self._lens != Lens() or "camera_info" in self._infos

    def is_complete(self, image: Any) -> bool:
        """Whether nothing more is about to arrive for this image."""
        if self._unheard or not self.calibrated:
            return False
        if self._depths and DEPTH_SLOP_NS < stamp_of(image) - stamp_of(self._depths[-1]) < STALE_NS:
            return False
        for frame in (self._settings.fixed_frame, self._settings.floor_frame) if self._settings.pose else ():
            try:
                self._transforms.lookup(frame, self._frame_id(image), stamp_of(image))
            except NoTransformError as error:
                if error.may_arrive:
                    return False
        return True

    def frame(self, image: Any) -> tuple[Frame, list[str]]:
        """The frame, and the reason for each input that was there but could not be used."""
        pixels, notes = decode_image(image), []
        height, width = pixels.shape[:2]
        calibration = self._lens.calibration_for(width, height) or self._calibration()
        camera, stamp_ns = calibration.camera_for(width, height), stamp_of(image)
        frame = Frame(calibration.undistort(pixels), camera, stamp_ns=stamp_ns, frame_id=self._frame_id(image))
        try:
            frame = replace(frame, depth=self._depth(image, frame, calibration))
        except (SceneParsingError, NoTransformError) as error:
            notes.append(f"Depth is not used. {error}")
        try:
            frame = self._with_pose(image, frame)
        except NoTransformError as error:
            notes.append(f"The pose is not used: {error}.")
        return frame, notes

    def _frame_id(self, image: Any) -> str:
        return self._settings.optical_frame or str(image.header.frame_id)

    def _calibration(self) -> Calibration:
        if "camera_info" not in self._infos:
            raise SceneParsingError("There is no camera_info for the image. Give its topic, or a calibration file.")
        return decode_calibration(self._infos["camera_info"])

    def _depth(self, image: Any, frame: Frame, calibration: Calibration) -> Array | None:
        stamp_ns = stamp_of(image)
        message = min(list(self._depths), key=lambda depth: abs(stamp_of(depth) - stamp_ns), default=None)
        if message is None:
            return None
        if abs(stamp_of(message) - stamp_ns) > DEPTH_SLOP_NS:
            raise SceneParsingError(f"None is stamped within {DEPTH_SLOP_NS / 1e6:.0f} ms of the image.")
        depth, frame_id = decode_depth(message, self._settings.depth_unit), message.header.frame_id
        same_frame = frame_id in (image.header.frame_id, frame.frame_id)
        if "depth_camera_info" not in self._infos:
            aspect = depth.shape[1] * frame.camera.height / (depth.shape[0] * frame.camera.width)
            if not same_frame or abs(aspect - 1) > ASPECT_TOLERANCE:
                raise SceneParsingError("It has another frame or shape than the image. Give depth_camera_info.")
            return calibration.undistort(depth, cv2.INTER_NEAREST)
        own = decode_calibration(self._infos["depth_camera_info"])
        depth, depth_camera = own.undistort(depth, cv2.INTER_NEAREST), own.camera_for(*depth.shape[::-1])
        if same_frame and np.allclose(depth_camera.matrix, frame.camera.resized(*depth.shape[::-1]).matrix):
            return depth
        pose = np.eye(4) if same_frame else self._transforms.lookup(self._frame_id(image), frame_id, stamp_ns)
        return register(depth, depth_camera, frame.camera, pose)

    def _with_pose(self, image: Any, frame: Frame) -> Frame:
        """Gravity from the fixed frame, or else from the floor's; the height only from the floor's."""
        poses, faults = {}, []
        for name in (
            (self._settings.fixed_frame, self._settings.floor_frame) if self._settings.pose and self._transforms else ()
        ):
            try:
                poses[name] = self._transforms.lookup(name, self._frame_id(image), stamp_of(image))
            except NoTransformError as error:
                faults.append(error)
        if not poses:
            if faults:
                raise faults[0]
            return frame
        up = next(iter(poses.values()))[2, :3]
        # In an x-forward frame, up is near z. A true optical frame would have to stare at the ceiling for that.
        if up[2] > 0.35 and abs(up[1]) < 0.3 and not self._settings.optical_frame:
            raise NoTransformError(f"{frame.frame_id!r} seems to have x forward, not z; set optical_frame")
        height = poses[self._settings.floor_frame][2, 3] if self._settings.floor_frame in poses else 0
        return replace(frame, up=up, camera_height=float(height) if height > 0 else None)
