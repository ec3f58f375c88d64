"""The ROS 2 node. No other folder imports rclpy."""
