# The node's defaults.
/**/scene_parser:
  ros__parameters:
    min_score: 0.5    # leave out cuboids with a lower score
    weights: ""       # trained heads to use in place of the shipped ones
    device: auto      # auto, cpu or cuda
