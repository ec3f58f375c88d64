"""The scene parser on a camera's topics. The other launch files include this one."""

from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

TOPICS = ("image", "camera_info", "depth", "depth_camera_info")


def generate_launch_description() -> LaunchDescription:
    config = [FindPackageShare("scene_parsing_ros"), "config"]
    arguments = {
        "image": ("/camera/image_raw", "The image topic."),
        "camera_info": ("/camera/camera_info", "Its calibration."),
        "depth": ("depth", "A depth topic, if there is one."),
        "depth_camera_info": ("depth_camera_info", "Its calibration, unless it is registered to the image."),
        "namespace": ("", "One for each camera."),
        "params": (PathJoinSubstitution([*config, "scene_parser.yaml"]), "A parameter file."),
        "use_sim_time": ("false", "Follow /clock."),
        "rviz": ("false", "Start RViz too."),
        "rviz_frame": ("odom", "RViz's fixed frame. Without TF, give the image's."),
    }
    namespace, time = LaunchConfiguration("namespace"), {"use_sim_time": LaunchConfiguration("use_sim_time")}
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=value, description=text)
                for name, (value, text) in arguments.items()
            ),
            Node(
                package="scene_parsing_ros",
                executable="scene_parser",
                namespace=namespace,
                parameters=[LaunchConfiguration("params"), time],
                remappings=[(topic, LaunchConfiguration(topic)) for topic in TOPICS],
                output="screen",
            ),
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=[
                    "-d",
                    PathJoinSubstitution([*config, "scene_parser.rviz"]),
                    "-f",
                    LaunchConfiguration("rviz_frame"),
                ],
                parameters=[time],
                condition=IfCondition(LaunchConfiguration("rviz")),
            ),
        ]
    )
