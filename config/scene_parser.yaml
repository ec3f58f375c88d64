# The node's defaults.
/**/scene_parser:
  ros__parameters:
    min_score: 0.5    # leave out cuboids with a lower score
    refine: true      # apply physics and common sense to every frame
    iterations: 100   # of the Markov chain, each frame
    commonsense: ""   # a YAML file of further size priors and relations
    weights: ""       # trained heads to use in place of the shipped ones
    device: auto      # auto, cpu or cuda
