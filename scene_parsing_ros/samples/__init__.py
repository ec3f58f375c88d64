"""Rendered frames that ship with the package. CREDITS.md names the makers of their furniture."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scene_parsing_ros.drawing.pictures import write_pictures
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.io.omni3d import Dataset

DATASET = Path(__file__).with_name("dataset.json")
PRACTICE, EXAM = (DATASET.parent / name / "dataset.json" for name in ("practice", "exam"))  # for finetuning


def sample_frames() -> list[Frame]:
    """Images and their cameras, with no depth and no pose."""
    dataset = Dataset(DATASET)
    frames = (dataset.frame(index, with_depth=False) for index in range(len(dataset)))
    return [replace(frame, up=None, camera_height=None) for frame in frames]


def show_samples(parse: Callable[[Frame], Scene], pictures: Path) -> None:
    """Print and draw what `parse` makes of each sample."""
    for number, frame in enumerate(sample_frames()):
        scene = parse(frame)
        write_pictures(pictures, number, frame.image, scene)
        print(f"\n{frame.source}: stability {scene.stability:.2f}, planes {' '.join(p.id for p in scene.planes)}")
        for cuboid in scene.cuboids:
            center, size = ", ".join(f"{v:5.2f}" for v in cuboid.center), " x ".join(f"{v:.2f}" for v in cuboid.size)
            verdict = "stable" if cuboid.stable else "unstable"
            print(f"  {cuboid.label:12} {cuboid.score:.2f}  at ({center})  {size} m  {verdict}")
    print(f"\nThe pictures are in {pictures.resolve()}")
