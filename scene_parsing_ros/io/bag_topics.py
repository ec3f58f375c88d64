"""Which of a bag's topics belong to one camera."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.pairing import Role

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TF_TYPE = "tf2_msgs/msg/TFMessage"


def camera_topics(types: Mapping[str, str], wanted: str | None, place: str = "bag") -> tuple[str, dict[str, Role]]:
    """From each topic's type: the image topic, and the role of each topic that goes with it."""
    images = sorted(topic for topic, kind in types.items() if kind in IMAGE_TYPES)
    depths = [topic for topic in images if _is_depth(topic)]
    image = _choose_image([topic for topic in images if topic not in depths], images, types, wanted, place)
    roles: dict[str, Role] = {t: "tf_static" if "static" in t else "tf" for t in types if types[t] == TF_TYPE}
    infos = [topic for topic, kind in types.items() if kind == "sensor_msgs/msg/CameraInfo"]
    if info := _sibling(image, infos):
        roles[info] = "camera_info"
    # Depth is taken only from the camera's own namespace. Depth that is already registered comes first.
    related = [topic for topic in depths if topic != image and (_shared(topic, image) or len(images) == 2)]
    if related:
        depth = max(related, key=lambda topic: (_shared(topic, image), "aligned" in topic or "registered" in topic))
        roles[depth] = "depth"
        if depth_info := _sibling(depth, [topic for topic in infos if topic != info]):
            roles[depth_info] = "depth_camera_info"
    return image, roles


def _is_depth(topic: str) -> bool:
    """By the last part of its name that says either way, since a depth camera also has colour topics."""
    for part in reversed(topic.lower().split("/")):
        if "depth" in part or "rgb" in part or "color" in part:
            return "depth" in part and "camera" not in part
    return False


def _choose_image(
    cameras: list[str], images: list[str], types: Mapping[str, str], wanted: str | None, place: str
) -> str:
    if wanted is not None:
        for topic in images:
            if topic.lstrip("/") == wanted.lstrip("/"):
                return topic
        raise SceneParsingError(f"The {place} has no images on {wanted}. Give one of: {', '.join(images) or 'none'}.")
    cameras = [topic for topic in cameras if topic not in {f"{raw}/compressed" for raw in cameras}]
    if not cameras:
        raise SceneParsingError(
            f"The {place} has no camera images, only {', '.join(sorted(types)) or 'no topics'}. Give another."
        )
    if len(cameras) > 1:
        raise SceneParsingError(f"The {place} has several cameras. Give one as --topic: {', '.join(cameras)}.")
    return cameras[0]


def _shared(first: str, second: str) -> int:
    """How many namespaces two topics share."""
    return len(set(PurePosixPath(first).parents[:-1]) & set(PurePosixPath(second).parents[:-1]))


def _sibling(topic: str, infos: list[str]) -> str | None:
    """The calibration in the innermost namespace that holds `topic`, as image_transport lays them out."""
    enclosing = [info for info in infos if f"{topic}/".startswith(info.rpartition("/")[0] + "/")]
    return max(enclosing, key=len, default=None)
