"""The `~/finetune` service, and the frames that it learns from."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rclpy.node import Node

import scene_parsing_ros.srv as srv
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.ros.parameters import NodeSettings

if TYPE_CHECKING:
    from scene_parsing_ros.finetuning.buffer import FrameBuffer
    from scene_parsing_ros.finetuning.supervisor import Supervisor
    from scene_parsing_ros.pipeline import SceneParser

COMMANDS = ("start", "status", "cancel", "rollback")
RECENT_SECONDS = 3600.0


class FinetuneService:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._attached: tuple[SceneParser, Supervisor, FrameBuffer] | None = None
        node.create_service(srv.Finetune, "~/finetune", self._serve)

    def attach(self, parser: "SceneParser", settings: NodeSettings) -> None:
        """Gives the parser the weights that an earlier run of this node finetuned, if there are any."""
        from scene_parsing_ros.finetuning.buffer import FrameBuffer
        from scene_parsing_ros.finetuning.history import History
        from scene_parsing_ros.finetuning.supervisor import Supervisor
        from scene_parsing_ros.models.weights import load_heads

        own = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros", "scene_parsing_ros")
        root = settings.finetune_folder or own / self._node.get_fully_qualified_name().lstrip("/")
        history = History(root.expanduser(), settings.weights)
        if history.current != history.original:
            parser.swap(load_heads(history.current))
            self._node.get_logger().info(f"Using the finetuned weights {history.current}")
        self._attached = parser, Supervisor(history, parser.swap), FrameBuffer(max_age_seconds=RECENT_SECONDS)

    def detach(self) -> None:
        if self._attached:
            self._attached[1].close()
        self._attached = None

    def offer(self, frame: Frame, scene: Scene) -> None:
        """A frame with no furniture teaches nothing about stability."""
        if self._attached and scene.cuboids:
            self._attached[2].add(frame)

    def _serve(self, request: Any, response: Any) -> Any:
        if not self._attached:
            return srv.Finetune.Response(message="The node is unconfigured. Configure it first.", state="idle")
        parser, supervisor, buffer = self._attached
        try:
            if request.command == "start":
                supervisor.start(buffer.frames(), parser.settings, request.steps)
            elif request.command == "cancel":
                supervisor.cancel()
            elif request.command == "rollback":
                supervisor.roll_back()
            elif request.command != "status":
                raise SceneParsingError(f"command is {request.command!r}. Give one of {', '.join(COMMANDS)}.")
        except (SceneParsingError, OSError) as error:
            response.message = str(error)
        status, response.success = supervisor.status, not response.message
        response.message, response.state, response.progress = (
            response.message or status.message,
            status.state,
            status.progress,
        )
        return response
