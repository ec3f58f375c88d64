#!/usr/bin/env bash
# Makes .venv and builds the ROS package into install/. Uses the sourced ROS 2 if there is one, and wheels if not.
set -eo pipefail
cd "$(dirname "$0")/.."

requirements=(-r dev/requirements.txt)
venv_options=()
if [[ -n $ROS_DISTRO && ! -e .venv/ros-wheels ]]; then
  venv_options=(--system-site-packages)
  export PYENV_VERSION=system # ROS works only on the Python that it was built for
  python=python3
else
  requirements+=(-r dev/requirements-ros.txt)
  python=$(command -v "python$(<.python-version)" || echo python3)
fi

read -ra needed <<<"build-essential cmake libegl1 libgl1 libgl1-mesa-dri sweethome3d-furniture $SCENE_PARSING_EXTRA_PACKAGES"
"$python" -c 'import ensurepip' 2>/dev/null || needed+=(python3-venv)
[[ -e $("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || needed+=(python3-dev)
missing=()
for package in "${needed[@]}"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  if command -v apt-get >/dev/null; then
    echo "Installing ${missing[*]}"
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  else
    echo "There is no apt here. Make sure that you have the equivalents of: ${missing[*]}" >&2
  fi
fi

wanted=$(cat setup.py dev/requirements*.txt <(echo "$PWD ${requirements[*]}") | sha256sum)
if [[ $(cat .venv/installed 2>/dev/null) != "$wanted" ]]; then
  echo "Installing Python packages into .venv; the first time, this takes some minutes"
  [[ -x .venv/bin/pip ]] || "$python" -m venv "${venv_options[@]}" .venv
  install=(.venv/bin/pip install --quiet)
  # From Python 3.12 on, pybullet is built from source: without debug symbols, and while the rest downloads.
  CFLAGS=${CFLAGS:--O2 -DNDEBUG} CXXFLAGS=${CXXFLAGS:--O2 -DNDEBUG} "${install[@]}" pybullet &
  "${install[@]}" "${requirements[@]}"
  wait $!
  "${install[@]}" --editable '.[train,export]'
  if ((${#venv_options[@]} == 0)); then
    .venv/bin/python dev/relocate_ros_wheels.py
    touch .venv/ros-wheels
  fi
  echo "$wanted" >.venv/installed
fi

source dev/env.sh
echo "Building the ROS package"
# From a copy, because CMake refuses to export include folders, here numpy's in .venv, that lie in the source tree.
rm -rf build/source install/lib/python*/*-packages/scene_parsing_ros
mkdir -p build/source
cp -a CMakeLists.txt package.xml config launch msg scene_parsing_ros scripts srv build/source
packages=(build/source)
[[ -e .venv/ros-wheels ]] && packages+=(dev/tf2_msgs dev/vision_msgs)
if ! colcon --log-base build/log build --paths "${packages[@]}" --merge-install \
  --cmake-args -DPython3_EXECUTABLE="$PWD/.venv/bin/python" >build/output.txt 2>&1; then
  cat build/output.txt >&2
  exit 1
fi
scene-parsing download
