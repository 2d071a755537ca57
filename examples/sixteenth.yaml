# A4 copy paper, halved four times. The last fold goes through eight layers and leaves sixteen.
variants:
  sixteenth:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[0, 148.5], [210, 148.5]], move_mm: [0, 297]}
      - {line_mm: [[105, 0], [105, 148.5]], move_mm: [210, 0]}
      - {line_mm: [[0, 74.25], [105, 74.25]], move_mm: [0, 148.5]}
      - {line_mm: [[52.5, 0], [52.5, 74.25]], move_mm: [105, 0]}
