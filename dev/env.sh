# After `make setup`, `source dev/env.sh` in bash: Python then imports rclpy and the messages, and scene_parser is on PATH.
_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$_root/.venv/bin/activate"
if [[ -e $_root/.venv/ros-wheels ]]; then
  export AMENT_PREFIX_PATH=$_root/.venv CMAKE_PREFIX_PATH=$_root/.venv
  export LD_LIBRARY_PATH=$_root/.venv/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
if [[ -e $_root/install/local_setup.bash ]]; then
  _options=$(set +o | grep nounset)
  set +u # colcon's scripts read unset variables
  source "$_root/install/local_setup.bash"
  eval "$_options"
fi
export PATH=$_root/install/lib/scene_parsing_ros:$PATH
export ROS_AUTOMATIC_DISCOVERY_RANGE=${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
unset _root _options
