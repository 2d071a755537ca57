# The hat: in half, both corners to the middle, and a brim up on each side.
variants:
  hat:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {bring_mm: [0, 0], to_mm: [0, 297]}
      - {bring_mm: [0, 148.5], to_mm: [105, 253.5]}
      - {bring_mm: [210, 148.5], to_mm: [105, 253.5]}
      - {line_mm: [[0, 253.5], [210, 253.5]], move_mm: [105, 290], layers: 1}
      - turn_over
      - {line_mm: [[0, 253.5], [210, 253.5]], move_mm: [105, 290]}
