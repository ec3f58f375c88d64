"""The `scene_parser` node: it converts, calls the parser once, and publishes."""

import sys
import traceback
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

import scene_parsing_ros.msg as msg
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.inputs import Inputs
from scene_parsing_ros.ros.markers import MarkerPainter
from scene_parsing_ros.ros.messages import cuboid_array, plane_array
from scene_parsing_ros.ros.newest import NewestWorker
from scene_parsing_ros.ros.parameters import declare_settings
from scene_parsing_ros.ros.refine_service import RefineService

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
        self._inputs = Inputs(self, self._parser.settings, self._worker.offer)
        self.get_logger().info(f"Parsing {self._inputs.image_topic} on {self._parser.device}")

    def destroy_node(self) -> None:
        self._worker.close()
        self._refine.close()
        super().destroy_node()

    def _parse(self, image: Any) -> None:
        """On the worker's thread. A frame that cannot be parsed gives no message, never an empty scene."""
        try:
            frame, notes = self._inputs.frame(image)
            if notes:
                self.get_logger().warning(" ".join(notes), throttle_duration_sec=REPEAT_SECONDS)
            scene, header = self._parser.parse(frame), Header(stamp=image.header.stamp, frame_id=frame.frame_id)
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
