# The last stage adds streets, with people and vehicles. It runs as two ranks.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 4, share: 2.9}
  - {path: $WORK/rooms4/dataset.json, views: 1, share: 1.5}
  - {path: $WORK/streets0/dataset.json, views: 1, share: 1.6}
  - {path: $SCENE_PARSING_DATA/kitti/train.json, views: 6, share: 0.9}
  - {path: $SCENE_PARSING_DATA/camvid/train.json, views: 2, share: 1.1}
initial_weights: $WORK/3-relabelled.safetensors
relabel_with: $WORK/3-relabelled.safetensors
calibration: $SCENE_PARSING_DATA/nyu/val.json
steps: 2200
batch_size: 4
learning_rate: 8.0e-4
weight_decay: 0.1
seed: 2
