# The last stage adds streets, with people and vehicles. It ran as four ranks.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 12, share: 32}
  - {path: $WORK/rooms4/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/rooms5/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/rooms6/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/rooms7/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/rooms8/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/rooms9/dataset.json, views: 1, share: 4.5}
  - {path: $WORK/streets0/dataset.json, views: 1, share: 3.5}
  - {path: $WORK/streets1/dataset.json, views: 1, share: 3.5}
  - {path: $WORK/streets2/dataset.json, views: 1, share: 3.5}
  - {path: $WORK/streets3/dataset.json, views: 1, share: 3.5}
  - {path: $WORK/streets4/dataset.json, views: 1, share: 3.5}
  - {path: $WORK/streets5/dataset.json, views: 1, share: 3.5}
  - {path: $SCENE_PARSING_DATA/kitti/train.json, views: 20, share: 9}
  - {path: $SCENE_PARSING_DATA/camvid/train.json, views: 4, share: 11}
initial_weights: $WORK/3-relabelled.safetensors
relabel_with: $WORK/3-relabelled.safetensors
calibration: $SCENE_PARSING_DATA/nyu/val.json
steps: 5000
batch_size: 12
learning_rate: 1.2e-3
weight_decay: 0.2
seed: 2
