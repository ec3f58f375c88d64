"""Bodies as a coloured mesh or point cloud, through Open3D."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import open3d

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.export.solids import Body, world_from_camera
from scene_parsing_ros.geometry import Pixels, Scene
from scene_parsing_ros.geometry.surfaces import nearest_surfaces

POINTS = 200_000
Y_UP_FROM_Z_UP = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])  # glTF's axes, in which a viewer looks along -z


def mesh_of(bodies: Sequence[Body]) -> open3d.geometry.TriangleMesh:
    mesh = open3d.geometry.TriangleMesh()
    for box in (box for body in bodies for box in body.boxes):
        part = open3d.geometry.TriangleMesh.create_box(*box.size).translate(-box.size / 2)
        part.rotate(box.rotation, (0, 0, 0)).translate(box.center)
        mesh += part.paint_uniform_color(np.divide(colour_of(box.label), 255))
    return mesh


def write_mesh(path: Path, bodies: Sequence[Body]) -> None:
    mesh = mesh_of(bodies)
    if path.suffix.lower() == ".glb":
        mesh.rotate(Y_UP_FROM_Z_UP, (0, 0, 0))
    if not open3d.io.write_triangle_mesh(str(path), mesh):
        raise OSError(f"Open3D cannot write {path.suffix} to {path.parent}")


def write_cloud(path: Path, bodies: Sequence[Body], scene: Scene, image: Pixels | None) -> None:
    """All surfaces in their classes' colours or, with the image, what the camera saw of them in its colours."""
    if image is None:
        open3d.utility.random.seed(0)
        cloud = mesh_of(bodies).sample_points_uniformly(POINTS)
    else:
        step = max(round((image.size / 3 / POINTS) ** 0.5), 1)
        rays = scene.camera.resized(image.shape[1], image.shape[0]).rays(step).reshape(-1, 3)
        depth, (rotation, translation) = (
            nearest_surfaces(rays, scene.planes, scene.cuboids)[0],
            world_from_camera(scene),
        )
        hit = np.isfinite(depth)
        cloud = open3d.geometry.PointCloud(
            open3d.utility.Vector3dVector(rays[hit] * depth[hit, None] @ rotation.T + translation)
        )
        cloud.colors = open3d.utility.Vector3dVector(image[::step, ::step].reshape(-1, 3)[hit] / 255)
    if not open3d.io.write_point_cloud(str(path), cloud):
        raise OSError(f"Open3D cannot write {path.suffix} to {path.parent}")
