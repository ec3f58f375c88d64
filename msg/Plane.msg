string id
string label                 # floor, ceiling, wall, ground or facade
float64 score
shape_msgs/Plane plane       # a x + b y + c z + d = 0, with the unit normal (a, b, c) into free space
geometry_msgs/Polygon polygon
