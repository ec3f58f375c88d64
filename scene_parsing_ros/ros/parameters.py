"""The node's parameters, made from `Settings`."""

import difflib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import Field
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.tracking.tracker import MEMORY_SECONDS
from scene_parsing_ros.typed_yaml import validated

Reliability = Literal["auto", "reliable", "best_effort"]


class NodeSettings(Settings):
    memory_seconds: float = Field(default=MEMORY_SECONDS, ge=0, le=1e6, description="Of what is out of view.")
    reliability: Reliability = Field(default="auto", description="Of the camera's topics; auto matches the publisher.")
    finetune_folder: Path | None = Field(default=None, description="For finetuned weights; in ~/.ros if empty.")
    autostart: bool = Field(default=True, description="Configure and activate without a lifecycle manager.")


NAMES = tuple(NodeSettings.model_fields)
# Read when the node is configured.
LOADED = ("weights", "preset", "precision", "device", "commonsense", "calibration", "finetune_folder")
MISSPELLING = 0.85  # likeness to one of our names; less alike, a parameter is taken to be meant for another node


class Parameters:
    """`settings` follows the node's parameters. An empty string stands for None, and 1 may be written for 1.0."""

    def __init__(self, node: Node, is_loaded: Callable[[], bool]) -> None:
        self._is_loaded = is_loaded
        given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        for name in given.keys() - set(NAMES):
            if meant := difflib.get_close_matches(name, NAMES, 1, MISSPELLING):
                raise SceneParsingError(f"There is no parameter {name}. Write {meant[0]}.")
            if not node.has_parameter(name) and not name.startswith("qos_overrides."):
                node.get_logger().warning(f"There is no parameter {name}. Ours are {', '.join(NAMES)}.")
        self.settings = _changed(NodeSettings(), {name: given[name] for name in NAMES if name in given})
        for name, value in self.settings.model_dump(mode="json").items():
            node.declare_parameter(name, "" if value is None else value, _descriptor(name), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        try:
            settings = _changed(self.settings, {p.name: p.value for p in parameters if p.name in NAMES})
        except SceneParsingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in LOADED if self._is_loaded() else ():
            if getattr(settings, name) != getattr(self.settings, name):
                reason = f"{name} is read when the node is configured. Deactivate and clean it up first."
                return SetParametersResult(successful=False, reason=reason)
        self.settings = settings
        return SetParametersResult(successful=True)


def _changed(settings: NodeSettings, changes: dict[str, Any]) -> NodeSettings:
    values = settings.model_dump() | {name: None if value == "" else value for name, value in changes.items()}
    return validated(NodeSettings, values, "the node's parameters")


def _descriptor(name: str) -> ParameterDescriptor:
    field = NodeSettings.model_fields[name]
    descriptor = ParameterDescriptor(description=field.description, dynamic_typing=True)
    limits = {key: getattr(limit, key) for limit in field.metadata for key in ("ge", "le") if hasattr(limit, key)}
    if limits and field.annotation is int:
        descriptor.integer_range = [IntegerRange(from_value=limits["ge"], to_value=limits["le"])]
    elif limits:
        low, high = float(limits["ge"]), float(limits["le"])
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif get_origin(field.annotation) is Literal:
        descriptor.additional_constraints = f"One of {', '.join(get_args(field.annotation))}."
    if name in LOADED:
        descriptor.additional_constraints += " It can change only while the node is unconfigured."
    return descriptor
