"""The `~/refine` service."""

import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header

import scene_parsing_ros.msg as msg
import scene_parsing_ros.srv as srv
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.commonsense.requests import answer_request, check_counts
from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Cuboid, Plane, Scene
from scene_parsing_ros.messaging.messages import cuboid_array, plane_array
from scene_parsing_ros.messaging.reading import cuboids_of, planes_of
from scene_parsing_ros.ros.messages import KIT


class RefineService:
    """It has its own Bullet world and thread, so images go on being parsed while it works."""

    def __init__(self, node: Node) -> None:
        self.latest: tuple[Header, Scene] | None = None
        self.refiner: Refiner | None = None
        self._node, self._logger = node, node.get_logger()
        self._thread = ThreadPoolExecutor(1, "refine")
        node.create_service(srv.RefineScene, "~/refine", self._serve, callback_group=MutuallyExclusiveCallbackGroup())

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _serve(self, request: Any, response: Any) -> Any:
        executor = self._node.executor
        done = Future(executor=executor)

        def work() -> None:
            done.set_result(self._respond(request, response))
            executor.wake()

        self._thread.submit(work)
        return await done

    def _respond(self, request: Any, response: Any) -> Any:
        try:
            return self._answer(request)
        except SceneParsingError as error:
            response.message = str(error)
        except Exception as error:  # no request may end the node
            self._logger.error(traceback.format_exc())
            response.message = f"Refinement failed ({first_line(error)}). See the node's log."
        return response

    def _answer(self, request: Any) -> Any:
        if (refiner := self.refiner) is None:
            raise SceneParsingError("The node is unconfigured. Configure it first.")
        header, cuboids, planes, scale_source = self._own_scene() if request.use_latest else _callers_scene(request)
        answer = answer_request(refiner, cuboids, planes, request.iterations, own=request.use_latest)
        refined = answer.refined
        unstable = [cuboid.id or f"cuboids[{i}]" for i, cuboid in enumerate(refined.cuboids) if not cuboid.stable]
        return srv.RefineScene.Response(
            success=True,
            message=f"Still unstable: {', '.join(unstable)}." if unstable else "Every cuboid is stable.",
            cuboids=cuboid_array(KIT, header, refined.cuboids, answer.stability_after, scale_source),
            planes=plane_array(KIT, header, refined.planes),
            stability_before=float(answer.stability_before),
            stability_after=float(answer.stability_after),
            displacements=answer.displacements,
            relations=[msg.Relation(name=found.name, ids=found.ids, holds=found.holds) for found in refined.relations],
        )

    def _own_scene(self) -> tuple[Header, Sequence[Cuboid], Sequence[Plane], str]:
        if self.latest is None:
            raise SceneParsingError("use_latest: no image has been parsed yet. Check the image and camera_info topics.")
        header, scene = self.latest
        return header, scene.cuboids, scene.planes, scene.scale_source


def _callers_scene(request: Any) -> tuple[Header, Sequence[Cuboid], Sequence[Plane], str]:
    cuboids, planes = request.cuboids, request.planes
    check_counts(len(cuboids.cuboids), len(planes.planes), request.iterations)
    if cuboids.cuboids and planes.planes and cuboids.header.frame_id != planes.header.frame_id:
        raise SceneParsingError(
            f"cuboids.header.frame_id is {cuboids.header.frame_id!r} and planes.header.frame_id is "
            f"{planes.header.frame_id!r}. Give both in one frame."
        )
    header = cuboids.header if cuboids.cuboids or not planes.planes else planes.header
    return header, cuboids_of(cuboids), planes_of(planes), cuboids.scale_source
