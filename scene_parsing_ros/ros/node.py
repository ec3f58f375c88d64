"""The `scene_parser` lifecycle node. Configuring loads the networks, and activating subscribes to the camera."""

import signal
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import ExternalShutdownException
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from std_msgs.msg import Header

from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.calibration_files import lens_of
from scene_parsing_ros.messaging.topics import in_named_frame
from scene_parsing_ros.ros.finetune_service import FinetuneService
from scene_parsing_ros.ros.inputs import steady_timer
from scene_parsing_ros.ros.outputs import Outputs
from scene_parsing_ros.ros.parameters import Parameters
from scene_parsing_ros.ros.parsing_loop import ParsingLoop
from scene_parsing_ros.ros.refine_service import RefineService

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser

DIAGNOSTIC_SECONDS = 1.0


class SceneParserNode(LifecycleNode):
    """`fault` is why the last attempt to configure failed."""

    def __init__(self) -> None:
        super().__init__("scene_parser")
        self.fault = ""
        self._parser: SceneParser | None = None
        self._loop: ParsingLoop | None = None
        self._lens = Lens()
        self.parameters = Parameters(self, lambda: self._parser is not None)
        self._outputs, self._refine = Outputs(self), RefineService(self)
        self._finetune = FinetuneService(self)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady_timer(self, DIAGNOSTIC_SECONDS, self._diagnose)
        self._service_change_state.callback = _refusing_invalid_transitions(self._service_change_state.callback)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._lens = lens_of(self.parameters.settings)
            from scene_parsing_ros.pipeline import SceneParser  # seconds of torch, which a wrong parameter is spared

            parser = SceneParser(self.parameters.settings)
            self._finetune.attach(parser, self.parameters.settings)
        except Exception as error:  # rclpy would swallow it
            self.fault = str(error) if isinstance(error, SceneParsingError) else traceback.format_exc()
            return TransitionCallbackReturn.FAILURE
        self.fault, self._parser, self._refine.refiner = "", parser, Refiner(parser.refiner.knowledge)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._parser is not None
        self._loop = ParsingLoop(
            self, self._parser, self._lens, lambda: self.parameters.settings, self._outputs, self._on_scene
        )
        self.get_logger().info(f"Parsing {self._loop.inputs.image.name} on {self._parser.device}")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        if self._loop is not None:
            self._loop.close()
            self._loop = self._refine.latest = None
            if self.context.ok():
                self._outputs.erase_markers()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        self._finetune.detach()
        self._parser = self._refine.refiner = None
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    on_error = on_shutdown

    def destroy_node(self) -> None:
        self.on_shutdown(None)
        self._refine.close()
        super().destroy_node()

    def _on_scene(self, header: Header, frame: Frame, scene: Scene) -> None:
        self._refine.latest = header, in_named_frame(scene, frame)
        self._finetune.offer(frame, scene)

    def _diagnose(self) -> None:
        if self._loop is not None:
            status = self._loop.health.status(self, self._loop.inputs)
        elif self.fault:
            status = DiagnosticStatus(level=DiagnosticStatus.ERROR, message=f"Configuring failed. {self.fault}")
        else:
            message = f"The node is {self._state_machine.current_state[1]}. It parses once it is active."
            status = DiagnosticStatus(level=DiagnosticStatus.WARN, message=message)
        status.name = f"{self.get_fully_qualified_name().lstrip('/')}: parsing"
        if status.level == DiagnosticStatus.ERROR:
            self.get_logger().warning(status.message, throttle_duration_sec=30.0, skip_first=True)
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))


def _refusing_invalid_transitions(change_state: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """rclpy raises, and so ends the process, when a manager asks a node that is already active to configure."""

    def answer(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError as error:
            rclpy.logging.get_logger("scene_parser").warning(f"Refused a transition: {first_line(error)}")
            response.success = False
            return response

    return answer


def main() -> None:
    rclpy.init()
    node = None
    try:
        node = SceneParserNode()
        if node.parameters.settings.autostart:
            if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise SceneParsingError(node.fault)
            node.trigger_activate()
        rclpy.spin(node)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except Exception as error:
        if rclpy.ok():  # otherwise a signal shut the context down in the middle of a call
            if not isinstance(error, SceneParsingError):
                raise
            sys.exit(f"error: {error}")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal and `ros2 launch` each send one
        if node is not None:
            node.destroy_node()
        rclpy.try_shutdown()
