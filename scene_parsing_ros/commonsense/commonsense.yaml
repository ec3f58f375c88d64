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
  bookshelf:    {long: [1.07, 0.56], short: [0.40, 0.27], height: [1.69, 0.35], hangs: true}
  dresser:      {long: [1.01, 0.31], short: [0.53, 0.23], height: [1.17, 0.29]}
  toilet:       {long: [0.70, 0.14], short: [0.45, 0.15], height: [0.76, 0.19]}
  bathtub:      {long: [1.42, 0.22], short: [0.75, 0.18], height: [0.47, 0.26]}
  door:         {long: [0.85, 0.085], short: [0.10, 0.50], height: [2.02, 0.034], hangs: true, solid: false}
  window:       {long: [1.46, 0.54], short: [0.12, 0.50], height: [1.52, 0.23], hangs: true, solid: false, stands: false}
  refrigerator: {long: [0.78, 0.18], short: [0.70, 0.15], height: [1.70, 0.20]}
  cabinet:      {long: [1.10, 0.60], short: [0.48, 0.32], height: [0.90, 0.45], hangs: true}
  television:   {long: [0.85, 0.35], short: [0.18, 0.65], height: [0.58, 0.32], hangs: true}
  # A person's height pools Table 1's two rows, and a car's length is its sedan's, widened to take in small cars.
  person:       {long: [0.70, 0.25], short: [0.52, 0.25], height: [1.71, 0.126]}
  car:          {long: [4.66, 0.15], short: [1.72, 0.08], height: [1.50, 0.07]}
  bus:          {long: [11.5, 0.15], short: [2.55, 0.05], height: [3.20, 0.12]}

# How much the sizes count. 0 turns type I off.
size_weight: 1

# Type II that must hold: tolerances in radians for upright, in metres for the rest.
physics: {upright: 0.005, stands_on: 0.02, hangs_on: 0.05, no_penetration: 0.03}

# Type II that may hold. A relation that does lowers the energy by `reward` less (error / tolerance)^2 / 2, so a
# reward of 0 turns it off. It is tried between things less than `reach` metres apart.
relations:
  square walls: {kind: aligned, first: [wall], second: [wall], tolerance: 0.03, reward: 3, reach: 6}
  along a wall:
    kind: aligned
    first: &furniture
      [bed, sofa, refrigerator, bathtub, table, desk, bookshelf, dresser, night stand, toilet, cabinet, door, window]
    second: [wall]
    tolerance: 0.04
    reward: 3
    reach: 2
  in line: {kind: aligned, first: *furniture, second: *furniture, tolerance: 0.06, reward: 1.5, reach: 0.6}
  at a table: {kind: aligned, first: [chair], second: [table, desk], tolerance: 0.12, reward: 1, reach: 0.2}
  against a wall:
    kind: against
    first: [bed, sofa, refrigerator, desk, bookshelf, dresser, cabinet]
    second: [wall]
    tolerance: 0.04
    reward: 1
    reach: 0.4
  set of chairs: {kind: equal size, first: [chair], second: [chair], tolerance: 0.06, reward: 2.5, reach: 1.5}
  pair of night stands: {kind: equal size, first: [night stand], second: [night stand], tolerance: 0.06, reach: 3}
  # Yu et al., Figure 3, in its order. `line`, `planar` and `texture` are the terminals that a full parse adds.
  # Tolerances are radians for directions, metres for places, and logarithms for sides.
  collinear lines: {kind: collinear, first: [line], second: [line], tolerance: 0.03, reach: 5}
  parallel lines: {kind: parallel, first: [line], second: [line], tolerance: 0.03, reach: 5}
  orthogonal lines: {kind: orthogonal, first: [line], second: [line], tolerance: 0.03, reach: 5}
  line in a plane: {kind: coplanar, first: [line], second: [planar], tolerance: 0.03, reach: 3}
  line along a normal: {kind: parallel, first: [line], second: [planar], tolerance: 0.03, reach: 3}
  line across a normal: {kind: orthogonal, first: [line], second: [planar], tolerance: 0.03, reach: 3}
  coplanar planes: {kind: coplanar, first: [planar], second: [planar], tolerance: 0.03, reach: 10}
  parallel planes: {kind: parallel, first: [planar], second: [planar], tolerance: 0.03, reach: 10}
  orthogonal planes: {kind: orthogonal, first: [planar], second: [planar], tolerance: 0.03, reach: 10}
  texture parallel to a plane: {kind: parallel, first: [texture], second: [planar], tolerance: 0.1, reach: 5}
  texture orthogonal to a plane: {kind: orthogonal, first: [texture], second: [planar], tolerance: 0.1, reach: 5}
  vehicle on a plane: {kind: contact, first: &vehicle [car, bus], second: [planar], tolerance: 0.03, reach: 3}
  person on a plane: {kind: contact, first: [person], second: [planar], tolerance: 0.03, reach: 3}
  person upright on a plane: {kind: parallel, first: [person], second: [planar], tolerance: 0.05, reach: 3}
  touching textures: {kind: contact, first: [texture], second: [texture], tolerance: 0.05, reach: 5}
  equally long cars: {kind: equal length, first: [car], second: [car], tolerance: 0.08, reward: 1, reach: 30}
  equally wide cars: {kind: equal width, first: [car], second: [car], tolerance: 0.05, reward: 1, reach: 30}
  equally high cars: {kind: equal height, first: [car], second: [car], tolerance: 0.05, reward: 1, reach: 30}
  parallel vehicles: {kind: parallel, first: *vehicle, second: *vehicle, tolerance: 0.05, reach: 15}
  vehicle longer than a person: {kind: longer than tall, first: *vehicle, second: [person], tolerance: 0.05, reach: 30}
  equally tall people: {kind: equal height, first: [person], second: [person], tolerance: 0.07, reward: 1, reach: 30}
