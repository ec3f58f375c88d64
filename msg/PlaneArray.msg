std_msgs/Header header
Plane[] planes
