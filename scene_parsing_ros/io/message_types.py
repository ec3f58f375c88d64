"""The message types that bags are read and written with, with no ROS installed."""

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

CUBOID_ARRAY, DETECTION_ARRAY = "scene_parsing_ros/msg/CuboidArray", "vision_msgs/msg/Detection3DArray"
# Ours are as in msg/, which a wheel does not hold.
FIELDS = {
    "scene_parsing_ros/msg/Cuboid": "string id; string label; float64 score; geometry_msgs/Pose pose; "
    "geometry_msgs/Vector3 size; float64 position_std; bool stable; string support",
    CUBOID_ARRAY: "std_msgs/Header header; Cuboid[] cuboids; float64 stability; string scale_source",
    "scene_parsing_ros/msg/Plane": "string id; string label; float64 score; shape_msgs/Plane plane; "
    "geometry_msgs/Polygon polygon",
    "scene_parsing_ros/msg/PlaneArray": "std_msgs/Header header; Plane[] planes",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection3D": "std_msgs/Header header; ObjectHypothesisWithPose[] results; BoundingBox3D bbox; "
    "string id",
    DETECTION_ARRAY: "std_msgs/Header header; Detection3D[] detections",
}
TYPES = get_typestore(Stores.ROS2_HUMBLE)  # those that we use are the same in every distribution
for name, fields in FIELDS.items():
    TYPES.register(get_types_from_msg(fields.replace("; ", "\n"), name))
