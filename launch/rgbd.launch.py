"""The scene parser on an RGB-D camera. The topics default to a RealSense's; camera.launch.py's arguments apply too."""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

TOPICS = {
    "image": "/camera/camera/color/image_raw",
    "camera_info": "/camera/camera/color/camera_info",
    "depth": "/camera/camera/depth/image_rect_raw",
    "depth_camera_info": "/camera/camera/depth/camera_info",
}


def generate_launch_description() -> LaunchDescription:
    camera = PathJoinSubstitution([FindPackageShare("scene_parsing_ros"), "launch", "camera.launch.py"])
    topics = [
        DeclareLaunchArgument(name, default_value=topic, description="A topic.") for name, topic in TOPICS.items()
    ]
    return LaunchDescription([*topics, IncludeLaunchDescription(camera)])
