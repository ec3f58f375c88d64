"""The networks: backbone, surfaces, Prim R-CNN and layout."""
