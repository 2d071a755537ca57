# The nose of a paper plane: both corners to the centre line.
variants:
  nose:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[105, 297], [0, 192]], move_mm: [0, 297]}
      - {line_mm: [[105, 297], [210, 192]], move_mm: [210, 297]}
