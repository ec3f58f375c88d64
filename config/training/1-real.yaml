# The shipped weights' first stage: real frames with fitted cuboids. See docs/training.md.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 6}
steps: 2000
labels: [bed, sofa, chair, refrigerator, bathtub, table, desk, bookshelf, dresser, night stand, toilet, cabinet,
         television, door, window]
