# Furniture as obstacles in Nav2's local costmap. Add this layer to your own parameters, before the inflation layer.
# Keep it apart from a lidar's layer: the lidar sees under tables, and would clear them.
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [furniture_layer, inflation_layer]
      furniture_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1  # the higher cost wins, so this layer never clears another's obstacles
        min_obstacle_height: -3.0  # heights are in the costmap's frame, whose origin need not be on the floor
        max_obstacle_height: 2.0   # lower it to your robot's height, to drive under wall cabinets
        observation_sources: furniture gone
        furniture:
          topic: /scene_parser/obstacles
          data_type: PointCloud2
          marking: true
          clearing: false
          min_obstacle_height: -3.0
          max_obstacle_height: 2.0  # Nav2's default of 0 would discard every point
          obstacle_max_range: 6.0
        # Each update clears along the rays to these points, then marks all that still stands.
        gone:
          topic: /scene_parser/cleared
          data_type: PointCloud2
          marking: false
          clearing: true
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
          raytrace_max_range: 15.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
