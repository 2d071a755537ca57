# A letter fold in exact thirds. The first flap's edge lies right on the second line.
variants:
  letter:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[0, 99], [210, 99]], move_mm: [0, 0]}
      - {line_mm: [[0, 198], [210, 198]], move_mm: [0, 297]}
