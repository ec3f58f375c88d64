"""`scene-parsing export`."""

from pathlib import Path
from typing import Annotated

import typer

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.storage import replacing

WORLDS, MESHES, CLOUDS = (".sdf", ".urdf"), (".glb", ".ply"), (".ply", ".pcd")


def export(
    scenes: Annotated[Path, typer.Argument(help="A scenes file that `parse` wrote.")],
    output: Annotated[Path, typer.Option(help="A .glb or .ply mesh, a .pcd cloud, or an .sdf or .urdf world.")],
    scene_id: Annotated[str | None, typer.Option("--id", help="Which scene, if the file has several.")] = None,
    points: Annotated[bool, typer.Option("--points", help="Make the .ply a point cloud.")] = False,
    image: Annotated[Path | None, typer.Option(help="The scene's photograph, to colour the points with.")] = None,
    commonsense: Annotated[Path | None, typer.Option(help="The file that the scene was parsed with, if any.")] = None,
) -> None:
    """Write a scene as a mesh, a point cloud, or a world for a simulator."""
    from scene_parsing_ros.commonsense.knowledge import load_knowledge
    from scene_parsing_ros.export.solids import bodies_of
    from scene_parsing_ros.export.worlds import sdf_world, urdf_world
    from scene_parsing_ros.io.images import read_image
    from scene_parsing_ros.io.scenes import read_scene

    suffix = output.suffix.lower()
    points = points or image is not None or suffix == ".pcd"
    if suffix not in (allowed := CLOUDS if points else MESHES + WORLDS):
        raise SceneParsingError(f"Cannot write {output}. Give a name that ends in {' or '.join(allowed)}.")
    scene = read_scene(scenes, scene_id)
    bodies = bodies_of(scene, load_knowledge(commonsense))
    with replacing(output) as scratch:
        if suffix in WORLDS:
            scratch.write_bytes((sdf_world if suffix == ".sdf" else urdf_world)(bodies))
        else:
            try:
                from scene_parsing_ros.export.meshes import write_cloud, write_mesh
            except ImportError as error:
                raise SceneParsingError(
                    f"This needs Open3D ({first_line(error)}). Install the package with its `export` extra."
                ) from error
            if points:
                write_cloud(scratch, bodies, scene, read_image(image) if image else None)
            else:
                write_mesh(scratch, bodies)
    print(f"Wrote {output}")
