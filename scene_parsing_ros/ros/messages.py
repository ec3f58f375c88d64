"""The kit of rclpy's own message classes."""

import array
import importlib
from typing import Any

from scene_parsing_ros.messaging.kit import Kit


def _message_class(kind: str) -> Any:
    package, _, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


KIT = Kit(_message_class, lambda data: array.array("B", data))
