# The dart: the nose, both slanted edges to the centre line, the keel, and the two wings.
variants:
  dart:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {bring_mm: [0, 0], to_mm: [105, 105]}
      - {bring_mm: [210, 0], to_mm: [105, 105]}
      - {line_mm: [[105, 0], [0, 253.49]], move_mm: [0, 105]}
      - {line_mm: [[105, 0], [210, 253.49]], move_mm: [210, 105]}
      - {line_mm: [[105, 0], [105, 297]], move_mm: [0, 297], kind: mountain}
      - {line_mm: [[105, 0], [164.08, 297]], move_mm: [135, 95], layers: 4}
      - turn_over
      - {line_mm: [[105, 0], [45.92, 297]], move_mm: [75, 95], layers: 4}
