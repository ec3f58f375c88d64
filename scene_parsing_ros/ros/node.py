"""The `scene_parser` node: it converts, calls the parser once, and publishes."""

import sys
import traceback

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import MarkerArray

import scene_parsing_ros.msg as msg
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.camera_messages import decode_frame
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.markers import MarkerPainter
from scene_parsing_ros.ros.messages import cuboid_array, plane_array
from scene_parsing_ros.ros.newest import NewestWorker
from scene_parsing_ros.ros.parameters import declare_settings
from scene_parsing_ros.ros.refine_service import RefineService
from scene_parsing_ros.ros.subscriptions import MatchingSubscription

OUTPUT_QUEUE = 5
REPEAT_SECONDS = 5.0


class SceneParserNode(Node):
    def __init__(self) -> None:
        super().__init__("scene_parser")
        self._parser = SceneParser(declare_settings(self))
        self._cuboids = self.create_publisher(msg.CuboidArray, "~/cuboids", OUTPUT_QUEUE)
        self._planes = self.create_publisher(msg.PlaneArray, "~/planes", OUTPUT_QUEUE)
        self._markers = self.create_publisher(MarkerArray, "~/markers", OUTPUT_QUEUE)
        self._refine = RefineService(self, self._parser.refiner.knowledge)
        self._paint = MarkerPainter()
        self._worker = NewestWorker(self._parse)
        self._info: CameraInfo | None = None
        self._early_image: Image | None = None
        self._info_input = MatchingSubscription(self, CameraInfo, "camera_info", self._on_info)
        images = MatchingSubscription(self, Image, "image", self._on_image)
        self.get_logger().info(f"Parsing {images.name} on {self._parser.device}")

    def destroy_node(self) -> None:
        self._worker.close()
        self._refine.close()
        super().destroy_node()

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info
        if self._early_image is not None:
            self._worker.offer((self._early_image, info))
            self._early_image = None

    def _on_image(self, image: Image) -> None:
        if self._info is not None:
            self._worker.offer((image, self._info))
            return
        if self._early_image is not None:
            self.get_logger().warning(
                f"Images arrive but nothing on {self._info_input.name}. Remap camera_info to the camera's calibration.",
                throttle_duration_sec=REPEAT_SECONDS,
            )
        self._early_image = image

    def _parse(self, messages: tuple[Image, CameraInfo]) -> None:
        """On the worker's thread. A frame that cannot be parsed gives no message, never an empty scene."""
        header = messages[0].header
        try:
            scene = self._parser.parse(decode_frame(*messages))
            self._refine.latest = header, scene
            self._planes.publish(plane_array(header, scene.planes))
            self._cuboids.publish(cuboid_array(header, scene.cuboids, scene.stability, scene.scale_source))
            if self._markers.get_subscription_count():
                self._markers.publish(self._paint(header, scene))
        except SceneParsingError as error:
            self.get_logger().warning(f"Skipped an image. {error}", throttle_duration_sec=REPEAT_SECONDS)
        except Exception:  # one frame must not end the worker
            if rclpy.ok():
                self.get_logger().error(traceback.format_exc(), throttle_duration_sec=REPEAT_SECONDS)


def main() -> None:
    rclpy.init()
    node = None
    try:
        node = SceneParserNode()
        rclpy.spin(node)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except SceneParsingError as error:
        sys.exit(f"error: {error}")
    except Exception:
        if rclpy.ok():  # otherwise a signal shut the context down in the middle of a call
            raise
    finally:
        if node is not None:
            node.destroy_node()
        rclpy.try_shutdown()
