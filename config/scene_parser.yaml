# The node's defaults.
/**/scene_parser:
  ros__parameters:
    min_score: 0.5    # leave out cuboids with a lower score
    refine: true      # apply physics and common sense to every frame
    iterations: 100   # of the Markov chain, each frame
    commonsense: ""   # a YAML file of further size priors and relations
    depth: true       # use the depth topic when it is published
    pose: true        # use gravity and the camera's height from TF
    calibration: ""   # a ROS or Kalibr file, in place of camera_info
    fixed_frame: odom            # a TF frame whose z is up
    floor_frame: base_footprint  # a TF frame on the floor
    optical_frame: ""            # the camera's TF frame, if images name another
    depth_unit: 0.001            # metres a step of integer depth images
    weights: ""       # trained heads to use in place of the shipped ones
    device: auto      # auto, cpu or cuda
