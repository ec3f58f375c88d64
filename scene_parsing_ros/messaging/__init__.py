"""Scenes as ROS messages, for the node and for bags alike. It needs no ROS."""
