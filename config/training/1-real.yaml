# The shipped weights' first stage: real frames with fitted cuboids. See docs/training.md.
datasets:
  - {path: $SCENE_PARSING_DATA/nyu/train.json, views: 6}
steps: 2000
