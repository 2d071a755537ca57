# The dart's first four folds: the nose, then both slanted edges to the centre line.
variants:
  dart:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[105, 297], [0, 192]], move_mm: [0, 297]}
      - {line_mm: [[105, 297], [210, 192]], move_mm: [210, 297]}
      - {line_mm: [[105, 297], [0, 43.51]], move_mm: [0, 192]}
      - {line_mm: [[105, 297], [210, 43.51]], move_mm: [210, 192]}
