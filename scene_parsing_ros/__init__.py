"""Metric, physically stable cuboids and the planes around them, from one camera."""

import os
import pkgutil
from typing import TYPE_CHECKING, Any

# The generated `msg` and `srv` packages live in the ROS install tree, which a source checkout would otherwise hide.
__path__ = pkgutil.extend_path(__path__, __name__)

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser

__all__ = ["SceneParser"]


def __getattr__(name: str) -> Any:
    """Import torch only for those who ask for the parser."""
    if name == "SceneParser":
        from scene_parsing_ros.pipeline import SceneParser

        return SceneParser
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
