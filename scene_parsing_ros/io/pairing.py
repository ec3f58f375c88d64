"""Joins each image with its calibration, depth and pose. The node and bags both feed it."""

import re
from collections import deque
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal

import cv2
import numpy as np
from scipy.linalg import block_diag

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Frame
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.io.calibration import ASPECT_TOLERANCE, Calibration, Lens
from scene_parsing_ros.io.camera_axes import AxesJudge, UpEstimator, assume_upright
from scene_parsing_ros.io.camera_messages import decode_calibration, decode_image
from scene_parsing_ros.io.depth_messages import decode_depth, register
from scene_parsing_ros.io.transform_buffer import STALE_NS, NoTransformError, TransformBuffer, stamp_of
from scene_parsing_ros.settings import Settings

Role = Literal["camera_info", "depth", "depth_camera_info", "tf", "tf_static"]

WAIT_NS = 200 * 10**6  # for depth and TF that come after their image
DEPTH_SLOP_NS = 20 * 10**6
KEPT_DEPTHS = 24
MIN_HEIGHT = 0.02  # a camera that TF puts on the floor has a placeholder for its mount


def is_rectified(topic: str) -> bool:
    """As image_proc and the depth cameras' drivers name their topics."""
    return bool(re.search(r"(?<![a-z])rect(ified)?(?![a-z])", topic))


class Pairing:
    """`expected` are the roles known to be on their way, which are waited for although none has been heard yet.

    `topics` are the image's and the depth's, whose names say whether they are rectified. `settings` may be replaced.
    """

    def __init__(
        self,
        settings: Settings,
        lens: Lens | None = None,
        expected: Collection[Role] = (),
        topics: tuple[str, str] = ("", ""),
        estimate_up: UpEstimator = assume_upright,
    ) -> None:
        self.settings, self._lens, self._unheard = settings, lens or Lens(), set(expected)
        self._image_topic, self._depth_topic = topics
        self._infos: dict[Role, Any] = {}
        self._depths: deque[Any] = deque(maxlen=KEPT_DEPTHS)
        self._transforms = TransformBuffer()
        self._axes = AxesJudge(estimate_up)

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
        depth_lag_ns = stamp_of(image) - stamp_of(self._depths[-1]) if self._depths else 0
        if self.settings.depth and DEPTH_SLOP_NS < depth_lag_ns < STALE_NS:
            return False
        return not any(fault.may_arrive for fault in self._poses(image)[1])

    def frame(self, image: Any) -> tuple[Frame, list[str]]:
        """The frame, and a note on each input that was there but could not be used as it was."""
        pixels, notes = decode_image(image), []
        height, width = pixels.shape[:2]
        calibration = self._calibration(width, height)
        camera, stamp_ns = calibration.camera_for(width, height), stamp_of(image)
        frame = Frame(calibration.undistort(pixels), camera, stamp_ns=stamp_ns, frame_id=self._frame_id(image))
        poses, faults = self._poses(image)
        frame = self._with_pose(frame, poses)
        if frame.x_forward and self.settings.camera_axes == "auto":
            notes.append(
                f"TF's up and the image's disagree: {frame.frame_id!r} has x forward, and is no optical frame. It is "
                "read that way. Set optical_frame to the right frame, or camera_axes to x_forward or optical."
            )
        if self._transforms and frame.fixed_from_camera is None:
            notes.append(f"{'Nothing is tracked' if poses else 'The pose is not used'}: {faults[0]}.")
        try:
            frame = replace(frame, depth=self._depth(image, frame, calibration) if self.settings.depth else None)
        except (SceneParsingError, NoTransformError) as error:
            notes.append(f"Depth is not used. {error}")
        return frame, notes

    def _frame_id(self, image: Any) -> str:
        return self.settings.optical_frame or str(image.header.frame_id)

    def _calibration(self, width: int, height: int) -> Calibration:
        kind = self.settings.image_kind
        rectified = is_rectified(self._image_topic) if kind == "auto" else kind == "rectified"
        if given := self._lens.calibration_for(width, height):
            return given.rectified() if rectified else given
        if "camera_info" not in self._infos:
            raise SceneParsingError("There is no camera_info for the image. Give its topic, or a calibration file.")
        return decode_calibration(self._infos["camera_info"], rectified=rectified)

    def _depth(self, image: Any, frame: Frame, calibration: Calibration) -> Array | None:
        stamp_ns = stamp_of(image)
        message = min(reversed(self._depths.copy()), key=lambda depth: abs(stamp_of(depth) - stamp_ns), default=None)
        if message is None:
            return None
        if abs(stamp_of(message) - stamp_ns) > DEPTH_SLOP_NS:
            raise SceneParsingError(f"None is stamped within {DEPTH_SLOP_NS / 1e6:.0f} ms of the image.")
        depth, frame_id = decode_depth(message, self.settings.depth_unit), message.header.frame_id
        same_frame, rectified = frame_id in (image.header.frame_id, frame.frame_id), is_rectified(self._depth_topic)
        if "depth_camera_info" in self._infos:
            own = decode_calibration(self._infos["depth_camera_info"], rectified=rectified)
        elif (
            same_frame
            and abs(depth.shape[1] * frame.camera.height / (depth.shape[0] * frame.camera.width) - 1) < ASPECT_TOLERANCE
        ):
            own = calibration.rectified() if rectified else calibration
        else:
            raise SceneParsingError("It has another frame or shape than the image. Give depth_camera_info.")
        depth, depth_camera = own.undistort(depth, cv2.INTER_NEAREST), own.camera_for(*depth.shape[::-1])
        if same_frame and np.allclose(depth_camera.matrix, frame.camera.resized(*depth.shape[::-1]).matrix):
            return depth
        pose = np.eye(4)
        if not same_frame:
            pose = named_from_optical(frame.x_forward).T @ self._transforms.lookup(
                self._frame_id(image), frame_id, stamp_ns
            )
        return register(depth, depth_camera, frame.camera, pose)

    def _poses(self, image: Any) -> tuple[dict[str, Array], list[NoTransformError]]:
        """The pose of the image's frame in the fixed frame and in the floor's, and why either is unknown."""
        poses, faults = {}, []
        for name in (self.settings.fixed_frame, self.settings.floor_frame):
            try:
                poses[name] = self._transforms.lookup(name, self._frame_id(image), stamp_of(image))
            except NoTransformError as error:
                faults.append(error)
        return poses, faults

    def _with_pose(self, frame: Frame, poses: dict[str, Array]) -> Frame:
        """Gravity from the fixed frame, or else from the floor's; the height only from the floor's."""
        axes, fixed, floor = self.settings.camera_axes, self.settings.fixed_frame, self.settings.floor_frame
        named_up = next(iter(poses.values()))[2, :3] if poses else None
        x_forward = self._axes.is_x_forward(frame, named_up) if axes == "auto" else axes == "x_forward"
        turn = named_from_optical(x_forward)
        frame = replace(frame, x_forward=x_forward, fixed_from_camera=poses[fixed] @ turn if fixed in poses else None)
        if named_up is None or not self.settings.pose:
            return frame
        height = float(poses[floor][2, 3]) if floor in poses else 0
        return replace(frame, up=named_up @ turn[:3, :3], camera_height=height if height > MIN_HEIGHT else None)


def named_from_optical(x_forward: bool) -> Array:
    return block_diag(BODY_FROM_OPTICAL, 1) if x_forward else np.eye(4)
