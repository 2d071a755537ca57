# A quarter fold of origami paper. The second fold goes through two layers and across the first.
variants:
  quarter:
    sheet: {width_mm: 150, height_mm: 150}
    paper: {preset: kami}
    folds:
      - {line_mm: [[0, 75], [150, 75]], move_mm: [0, 150]}
      - {line_mm: [[75, 0], [75, 75]], move_mm: [150, 0]}
