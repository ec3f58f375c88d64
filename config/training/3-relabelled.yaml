# The third stage: the second stage's network improves the real frames' cuboids, and scores are calibrated.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 6, share: 1.2}
  - {path: $WORK/rooms2/dataset.json, views: 1, share: 0.5}
  - {path: $WORK/rooms3/dataset.json, views: 1, share: 0.5}
initial_weights: $WORK/2-mixed.safetensors
relabel_with: $WORK/2-mixed.safetensors
calibration: $SCENE_PARSING_DATA/nyu/val.json
steps: 4000
learning_rate: 1.0e-3
weight_decay: 0.2
seed: 1
labels: [bed, sofa, chair, refrigerator, bathtub, table, desk, bookshelf, dresser, night stand, toilet, cabinet,
         television, door, window]
