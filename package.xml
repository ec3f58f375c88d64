<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>scene_parsing_ros</name>
  <version>0.1.0</version>
  <description>
    Metric, physically stable 3D cuboids and the planes around them, from one camera.
    The code is Apache-2.0. The trained weights follow the terms of their training data, which is for research use.
  </description>
  <maintainer email="maintainers@example.org">The scene_parsing_ros maintainers</maintainer>
  <license file="LICENSE">Apache-2.0</license>
  <license file="docs/model-card.md">Research use only (the trained weights)</license>
  <license file="scene_parsing_ros/samples/CREDITS.md">CC-BY-3.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>geometry_msgs</depend>
  <depend>shape_msgs</depend>
  <depend>std_msgs</depend>

  <!-- PyTorch and the other Python libraries come from pip: see setup.py. -->
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
