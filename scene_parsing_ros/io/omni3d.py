"""Datasets in the Omni3D format, with our additions for depth, pose, pixel classes and planes."""

import copy
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Array, Camera, Cuboid, Frame, TrueObject, Truth, unit
from scene_parsing_ros.geometry.labels import our_label
from scene_parsing_ros.io.images import read_depth, read_image, read_indices
from scene_parsing_ros.io.scenes import plane_from_record
from scene_parsing_ros.storage import replacing

Record = dict[str, Any]
PATH_FIELDS = ("file_path", "depth_path", "label_path")
# An Omni3D box has x along its length, y down and z along its width. Ours has x front, y left and z up.
OMNI3D_FROM_CUBOID = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


class Dataset:
    """The frames and labels of one JSON file, read one at a time by index."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained("the file"):
            self._document = json.loads(path.read_bytes())
            self.images: list[Record] = [dict(image) for image in self._document["images"]]
            self.info: Record = dict(self._document.get("info") or {})

    def __len__(self) -> int:
        return len(self.images)

    def subset(self, indices: Iterable[int]) -> "Dataset":
        part = copy.copy(self)
        part.images = [self.images[index] for index in indices]
        return part

    @property
    def boxes_annotated(self) -> bool:
        return bool(self.info.get("boxes_annotated", True))

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(map(our_label, self.info.get("label_names", ())))

    def fingerprint(self, index: int) -> str:
        """Text that changes whenever the frame, its files or its labels do."""
        record = self.images[index]
        with self._explained(f"images[{index}]"):
            stats = [(self.path.parent / record[key]).stat() for key in PATH_FIELDS if record.get(key)]
            files = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
            return json.dumps([self.info, record, files, self._annotations[record["id"]]])

    def image(self, index: int) -> Array:
        with self._explained(f"images[{index}]"):
            return read_image(self.path.parent / self.images[index]["file_path"])

    def frame(
        self, index: int, *, with_depth: bool = True, lens: Callable[[int, int], Camera | None] | None = None
    ) -> Frame:
        """One frame, with its own calibration unless `lens` gives a camera for its width and height."""
        record, image = self.images[index], self.image(index)
        camera = lens(image.shape[1], image.shape[0]) if lens else None
        with self._explained(f"images[{index}]"):
            if camera is None and record.get("K") is None:
                raise SceneParsingError(f"{record['file_path']} has no K in {self.path}. Give --calibration or --fov.")
            return Frame(
                image=image,
                camera=camera or Camera.from_matrix(record["width"], record["height"], record["K"]),
                depth=self._depth(record, image) if with_depth and record.get("depth_path") else None,
                up=None if record.get("up") is None else unit(record["up"]),
                camera_height=record.get("camera_height"),
                id=record["id"],
                source=record["file_path"],
            )

    def objects(self, index: int) -> tuple[TrueObject, ...]:
        with self._explained(f"the annotations of images[{index}]"):
            return tuple(map(_true_object, self._annotations[self.images[index]["id"]]))

    def truth(self, index: int) -> Truth:
        record = self.images[index]
        with self._explained(f"the labels of images[{index}]"):
            return Truth(
                objects=self.objects(index),
                planes=tuple(map(plane_from_record, record["planes"])) if "planes" in record else None,
                classes=read_indices(self.path.parent / record["label_path"]) if record.get("label_path") else None,
                class_names=self.class_names,
                fronts_known=bool(self.info.get("fronts_known", False)),
                cuboids_known=bool(self.info.get("cuboids_known", True)),
            )

    def _depth(self, record: Record, image: Array) -> Array:
        """Depth at the image's resolution."""
        stride, depth = int(record.get("depth_stride", 1)), read_depth(self.path.parent / record["depth_path"])
        if depth.shape != image[::stride, ::stride].shape[:2]:
            raise ValueError(f"depth of shape {depth.shape} is not the image {image.shape[:2]} at stride {stride}")
        return depth.repeat(stride, 0).repeat(stride, 1)[: image.shape[0], : image.shape[1]]

    @cached_property
    def _annotations(self) -> dict[object, list[Record]]:
        by_image = defaultdict(list)
        for annotation in self._document.get("annotations", ()):
            by_image[annotation["image_id"]].append(annotation)
        return by_image

    @contextmanager
    def _explained(self, part: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, TypeError, KeyError) as error:
            cause = f"no field {error}" if isinstance(error, KeyError) else first_line(error)
            raise SceneParsingError(
                f"{self.path}: cannot read {part} ({cause}). See docs/formats.md for the Omni3D format."
            ) from error


def _true_object(annotation: Record) -> TrueObject:
    width, height, length = annotation["dimensions"]
    cuboid = Cuboid(
        label=our_label(annotation["category_name"]),
        center=np.array(annotation["center_cam"], float),
        size=np.array([length, width, height], float),
        rotation=np.array(annotation["R_cam"], float) @ OMNI3D_FROM_CUBOID,
    )
    boxes = (annotation.get(key) for key in ("bbox2D_tight", "bbox2D_trunc", "bbox2D_proj"))
    box = next((box for box in boxes if box and box[2] > box[0]), [-1] * 4)  # Omni3D writes -1 for a missing box
    return TrueObject(cuboid, np.array(box, float), bool(annotation.get("valid3D", True)))


def _annotation(true_object: TrueObject) -> Record:
    """The fields of an annotation that describe the object itself."""
    cuboid = true_object.cuboid
    length, width, height = cuboid.size.round(4).tolist()
    return {
        "category_name": cuboid.label,
        "valid3D": true_object.valid,
        "bbox2D_tight": true_object.box.round(1).tolist(),
        "center_cam": cuboid.center.round(4).tolist(),
        "dimensions": [width, height, length],
        "R_cam": (cuboid.rotation @ OMNI3D_FROM_CUBOID.T).round(6).tolist(),
    }


def write_dataset(path: Path, info: Record, images: list[Record], objects: list[tuple[TrueObject, ...]]) -> None:
    """`objects` has an entry for each of `images`."""
    pairs = [(image["id"], true) for image, held in zip(images, objects, strict=True) for true in held]
    labels = sorted({true.cuboid.label for _, true in pairs})
    annotations = [
        {"id": number, "image_id": image, "category_id": labels.index(true.cuboid.label), **_annotation(true)}
        for number, (image, true) in enumerate(pairs)
    ]
    categories = [{"id": number, "name": label} for number, label in enumerate(labels)]
    with replacing(path) as scratch:
        document = {"info": info, "categories": categories, "images": images, "annotations": annotations}
        scratch.write_text(json.dumps(document), encoding="utf-8")
