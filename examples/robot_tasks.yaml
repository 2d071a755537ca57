# Two grippers make the targets of the environments Corner, Half and Nose.
sheet: {width_mm: 150, height_mm: 150}
paper: {preset: copy}
mesh: {spacing_mm: 12}
hands: {kind: grippers}
variants:
  robot_corner:
    folds: [&left {bring_mm: [0, 150], to_mm: [75, 75]}]
  robot_half:
    folds: [{bring_mm: [75, 150], to_mm: [75, 0]}]
  robot_nose:
    folds: [*left, {bring_mm: [150, 150], to_mm: [75, 75]}]
