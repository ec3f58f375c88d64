# The last stage: the second stage's network improves the real frames' cuboids, and scores are calibrated.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 10, share: 1.2}
  - {path: $WORK/rooms0/dataset.json, views: 1, share: 0.5}
  - {path: $WORK/rooms1/dataset.json, views: 1, share: 0.5}
initial_weights: $WORK/2-mixed.safetensors
relabel_with: $WORK/2-mixed.safetensors
calibration: $SCENE_PARSING_DATA/nyu/val.json
steps: 9000
learning_rate: 1.2e-3
weight_decay: 0.2
seed: 1
