# A letter fold in thirds. As on a desk, the third that goes inside is 3 mm short.
variants:
  letter:
    sheet: {width_mm: 210, height_mm: 297}
    paper: {preset: copy}
    folds:
      - {line_mm: [[0, 96], [210, 96]], move_mm: [0, 0]}
      - {line_mm: [[0, 198], [210, 198]], move_mm: [0, 297]}
