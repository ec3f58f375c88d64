# An oriented box. Its own axes are x to its front, y left and z up.
string id                    # unique among a scene's cuboids and planes
string label
float64 score                # the probability that it is right
geometry_msgs/Pose pose      # of its centre
geometry_msgs/Vector3 size   # full extents along its own axes, in metres
float64 position_std         # metres along each axis; 0 if unknown
bool stable                  # whether it stays put in Bullet
string support               # the id of what holds it; empty if that is not in the scene
