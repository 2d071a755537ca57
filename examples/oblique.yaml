# An oblique fold on A4 copy paper.
variants:
  oblique:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[0, 170], [210, 235]], move_mm: [0, 297]}
