std_msgs/Header header
Cuboid[] cuboids
float64 stability            # the share of confident cuboids that are stable; 1 if there are none
string scale_source          # depth, mount or monocular
