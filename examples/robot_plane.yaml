# Two grippers fold the five-fold plane from copy paper, by contact alone.
variants:
  robot_plane:
    sheet: {width_mm: 150, height_mm: 150}
    paper: {preset: copy}
    mesh: {spacing_mm: 12}
    hands: {kind: grippers}
    folds:
      - {bring_mm: [0, 150], to_mm: [75, 75]}
      - {bring_mm: [150, 150], to_mm: [75, 75]}
      - turn_over
      - {line_mm: [[75, 0], [75, 150]], move_mm: [150, 0]}
      - {line_mm: [[75, 150], [30, 0]], move_mm: [7, 7], layers: 1}
      - turn_over
      - {line_mm: [[75, 150], [120, 0]], move_mm: [143, 7]}
