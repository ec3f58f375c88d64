# The last stage adds streets, with people and vehicles.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 6, share: 2.6}
  - {path: $WORK/rooms2/dataset.json, views: 1, share: 0.9}
  - {path: $WORK/rooms3/dataset.json, views: 1, share: 0.9}
  - {path: $WORK/streets0/dataset.json, views: 1, share: 1.6}
  - {path: $SCENE_PARSING_DATA/kitti/train.json, views: 8, share: 0.9}
  - {path: $SCENE_PARSING_DATA/camvid/train.json, views: 2, share: 1.1}
initial_weights: $WORK/3-relabelled.safetensors
relabel_with: $WORK/2-mixed.safetensors
calibration: $SCENE_PARSING_DATA/nyu/val.json
steps: 3500
learning_rate: 1.0e-3
weight_decay: 0.2
seed: 2
batch_size: 4  # on each of two ranks
