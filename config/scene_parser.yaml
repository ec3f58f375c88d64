# The node's defaults. Copy this file, keep the lines that you change, and pass it as params:=FILE.
/**/scene_parser:
  ros__parameters:
    # These can be changed while the node runs.
    min_score: 0.5               # leave out cuboids with a lower score
    refine: true                 # apply physics and common sense to every frame
    iterations: 100              # of the Markov chain, each frame
    priors: both                 # of common sense: both types, type-ii, or none
    full: false                  # add lines and regions to the parse graph; several times slower
    depth: true                  # use the depth topic when it is published
    depth_unit: 0.001            # metres a step of integer depth images
    pose: true                   # use gravity and the camera's height from TF
    fixed_frame: odom            # a TF frame whose z is up; tracks are kept in it
    floor_frame: base_footprint  # a TF frame on the floor
    optical_frame: ""            # the camera's TF frame, if images name another
    camera_axes: auto            # that frame's: optical, x_forward, or auto to compare TF's up with the image's
    image_kind: auto             # raw, rectified, or auto to look for `rect` in the topic's name
    memory_seconds: 600.0        # how long what is out of view is remembered
    reliability: auto            # of the camera's topics: reliable, best_effort, or auto to match the publisher

    # These are read when the node is configured.
    calibration: ""              # a ROS or Kalibr file, in place of camera_info
    commonsense: ""              # a YAML file of further size priors and relations
    weights: ""                  # trained heads to use in place of the shipped ones
    finetune_folder: ""          # where finetuned weights are kept; under ~/.ros/scene_parsing_ros if empty
    preset: accurate             # or fast
    precision: reduced           # of the backbone: int8 on a CPU and float16 on CUDA; or float32
    device: auto                 # auto, cpu or cuda

    autostart: true              # false under a lifecycle manager
