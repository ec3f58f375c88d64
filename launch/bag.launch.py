"""The scene parser on a bag, whose camera topics are found by the player. camera.launch.py's arguments apply too."""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    camera = PathJoinSubstitution([FindPackageShare("scene_parsing_ros"), "launch", "camera.launch.py"])
    played = {"image": "image", "camera_info": "camera_info", "use_sim_time": "true"}
    options = [[f"--{name}=", LaunchConfiguration(name)] for name in ("topic", "rate", "passes")]
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A ROS 1 or ROS 2 bag."),
            DeclareLaunchArgument("topic", default_value="", description="Its image topic, if it has several cameras."),
            DeclareLaunchArgument("rate", default_value="1", description="Times the recorded speed."),
            DeclareLaunchArgument("passes", default_value="1", description="How often to play it; 0 for ever."),
            IncludeLaunchDescription(camera, launch_arguments=played.items()),
            Node(
                package="scene_parsing_ros",
                executable="bag_player",
                namespace=LaunchConfiguration("namespace"),
                arguments=[LaunchConfiguration("bag"), *options],
                output="screen",
            ),
        ]
    )
