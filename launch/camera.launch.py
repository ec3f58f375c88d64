"""The scene parser on a camera's topics."""

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

TOPICS = ("image", "camera_info", "depth", "depth_camera_info")


def generate_launch_description() -> LaunchDescription:
    defaults = PathJoinSubstitution([FindPackageShare("scene_parsing_ros"), "config", "scene_parser.yaml"])
    return LaunchDescription(
        [
            DeclareLaunchArgument("image", default_value="/camera/image_raw", description="The image topic."),
            DeclareLaunchArgument("camera_info", default_value="/camera/camera_info", description="Its calibration."),
            DeclareLaunchArgument("depth", default_value="depth", description="A depth topic, if there is one."),
            DeclareLaunchArgument("depth_camera_info", default_value="depth_camera_info", description="Its own."),
            DeclareLaunchArgument("params", default_value=defaults, description="A parameter file."),
            Node(
                package="scene_parsing_ros",
                executable="scene_parser",
                parameters=[LaunchConfiguration("params")],
                remappings=[(topic, LaunchConfiguration(topic)) for topic in TOPICS],
                output="screen",
            ),
        ]
    )
