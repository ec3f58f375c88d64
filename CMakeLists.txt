cmake_minimum_required(VERSION 3.16)
project(scene_parsing_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(shape_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Cuboid.msg
  msg/CuboidArray.msg
  msg/Plane.msg
  msg/PlaneArray.msg
  msg/Relation.msg
  srv/Finetune.srv
  srv/RefineScene.srv
  DEPENDENCIES geometry_msgs shape_msgs std_msgs
)

# rosidl has already claimed this Python package, so ament_python_install_package cannot be called again.
ament_get_python_install_dir(python_install_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_install_dir}/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/bag_player scripts/scene_parser DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
