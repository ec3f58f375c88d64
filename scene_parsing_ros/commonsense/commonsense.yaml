# Type I: [median in metres, standard deviation of the logarithm].
# The first ten are statistics of SUN RGB-D's training boxes. Door and window follow Yu et al., Table 1, but for their
# thickness. The rest are estimates.
sizes:
  chair:        {long: [0.61, 0.19], short: [0.53, 0.21], height: [0.83, 0.19], tucks_under: [table, desk]}
  table:        {long: [1.35, 0.47], short: [0.77, 0.34], height: [0.72, 0.29]}
  desk:         {long: [1.37, 0.45], short: [0.69, 0.34], height: [0.74, 0.25]}
  bed:          {long: [2.13, 0.19], short: [1.59, 0.31], height: [0.93, 0.38]}
  sofa:         {long: [1.87, 0.34], short: [0.91, 0.30], height: [0.85, 0.19]}
  night stand:  {long: [0.64, 0.18], short: [0.49, 0.19], height: [0.68, 0.20]}
  bookshelf:    {long: [1.07, 0.56], short: [0.40, 0.27], height: [1.69, 0.35]}
  dresser:      {long: [1.01, 0.31], short: [0.53, 0.23], height: [1.17, 0.29]}
  toilet:       {long: [0.70, 0.14], short: [0.45, 0.15], height: [0.76, 0.19]}
  bathtub:      {long: [1.42, 0.22], short: [0.75, 0.18], height: [0.47, 0.26]}
  door:         {long: [0.85, 0.085], short: [0.10, 0.50], height: [2.02, 0.034], hangs: true, solid: false}
  window:       {long: [1.46, 0.54], short: [0.12, 0.50], height: [1.52, 0.23], hangs: true, solid: false, stands: false}
  refrigerator: {long: [0.78, 0.18], short: [0.70, 0.15], height: [1.70, 0.20]}
  cabinet:      {long: [1.10, 0.60], short: [0.48, 0.32], height: [0.90, 0.45], hangs: true}
  television:   {long: [0.85, 0.35], short: [0.18, 0.65], height: [0.58, 0.32], hangs: true}
