"""What is refused at once, before anything heavy loads."""

from scene_parsing_ros.errors import SceneParsingError

DEFAULT_STEPS = 800
MAX_STEPS = 100_000
MIN_FRAMES = 32


def check_frame_count(count: int) -> None:
    if count < MIN_FRAMES:
        raise SceneParsingError(
            f"There are {count} different views, and finetuning needs {MIN_FRAMES}. Move the camera about the room."
        )
