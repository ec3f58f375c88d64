# The second stage: rendered rooms teach hidden extents, facing directions, and other lenses and heights.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 6}
  - {path: $WORK/rooms0/dataset.json, views: 1, share: 0.5}
  - {path: $WORK/rooms1/dataset.json, views: 1, share: 0.5}
initial_weights: $WORK/1-real.safetensors
steps: 4000
labels: [bed, sofa, chair, refrigerator, bathtub, table, desk, bookshelf, dresser, night stand, toilet, cabinet,
         television, door, window]
