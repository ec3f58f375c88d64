"""Bodies as SDF, in which they are free to move, and as URDF, which can only hold them fixed."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.export.solids import Body
from scene_parsing_ros.geometry import Array, Cuboid

DENSITY = 50.0  # kilograms a cubic metre of a box, which is mostly air


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{value:.6g}" for value in values)


def _name(number: int, body: Body) -> str:
    return re.sub(r"\W", "_", f"{body.boxes[0].label}_{number}", flags=re.ASCII)


def _angles(box: Cuboid) -> Array:
    return Rotation.from_matrix(box.rotation).as_euler("xyz")


def _colour(box: Cuboid) -> str:
    return _text([*np.divide(colour_of(box.label), 255), 1])


def _add(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
    """Nested elements, such as `geometry/box/size`. The last has the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text, parent.attrib = text, attributes
    return parent


def _document(root: Element) -> bytes:
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def sdf_world(bodies: Sequence[Body]) -> bytes:
    root = Element("sdf", version="1.6")
    world = _add(root, "world", name="scene")
    for number, body in enumerate(bodies):
        model = _add(world, "model", name=_name(number, body))
        middle = np.average([box.center for box in body.boxes], 0, [box.volume for box in body.boxes])
        _add(model, "static", str(int(body.fixed)))
        _add(model, "pose", _text([*middle, 0, 0, 0]))
        link = _add(model, "link", name="body")
        _add_inertia(_add(link, "inertial"), body, middle)
        for index, box in enumerate(body.boxes):
            for tag in ("visual", "collision")[: 1 + body.solid]:
                shape = _add(link, tag, name=f"{tag}_{index}")
                _add(shape, "pose", _text([*box.center - middle, *_angles(box)]))
                _add(shape, "geometry/box/size", _text(box.size))
                if tag == "visual":
                    _add(shape, "material/diffuse", _colour(box))
    return _document(root)


def _add_inertia(inertial: Element, body: Body, middle: Array) -> None:
    """That of each box's mass, about the body's middle."""
    spread = np.zeros((3, 3))
    for box in body.boxes:
        own, apart = box.rotation @ np.diag(box.size**2 / 12) @ box.rotation.T, box.center - middle
        spread += DENSITY * box.volume * (own + np.outer(apart, apart))
    _add(inertial, "mass", _text([DENSITY * sum(box.volume for box in body.boxes)]))
    tensor, inertia = np.trace(spread) * np.eye(3) - spread, _add(inertial, "inertia")
    for row, column in zip(*np.triu_indices(3), strict=True):
        _add(inertia, f"i{'xyz'[row]}{'xyz'[column]}", _text([tensor[row, column]]))


def urdf_world(bodies: Sequence[Body]) -> bytes:
    root = Element("robot", name="scene")
    _add(root, "link", name="world")
    for number, body in enumerate(bodies):
        name = _name(number, body)
        link = _add(root, "link", name=name)
        for index, box in enumerate(body.boxes):
            for tag in ("visual", "collision")[: 1 + body.solid]:
                shape = _add(link, tag)
                _add(shape, "origin", xyz=_text(box.center), rpy=_text(_angles(box)))
                _add(shape, "geometry/box", size=_text(box.size))
                if tag == "visual":
                    _add(_add(shape, "material", name=f"{name}_{index}"), "color", rgba=_colour(box))
        inertial = _add(link, "inertial")
        _add(inertial, "mass", value="1")
        _add(inertial, "inertia", ixx="1", ixy="0", ixz="0", iyy="1", iyz="0", izz="1")
        joint = _add(root, "joint", name=f"{name}_joint", type="fixed")
        _add(joint, "parent", link="world")
        _add(joint, "child", link=name)
    return _document(root)
