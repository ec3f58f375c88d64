"""The node's parameters, made from `Settings`."""

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from scene_parsing_ros.settings import Settings
from scene_parsing_ros.typed_yaml import validated

NAMES = tuple(Settings.model_fields)


def declare_settings(node: Node) -> Settings:
    """An empty string stands for None. Typing is left to `Settings`, so that 1 may be written for 1.0."""
    values = {}
    for name in NAMES:
        field = Settings.model_fields[name]
        descriptor = ParameterDescriptor(description=field.description, read_only=True, dynamic_typing=True)
        value = node.declare_parameter(name, "" if field.default is None else field.default, descriptor).value
        values[name] = None if value == "" else value
    if unknown := [name for name in node._parameter_overrides if not node.has_parameter(name)]:
        node.get_logger().warning(f"Unknown parameters are ignored: {', '.join(unknown)}. Ours are {', '.join(NAMES)}.")
    return validated(Settings, values, "the node's parameters")
