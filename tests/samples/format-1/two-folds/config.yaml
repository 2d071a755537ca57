variants:
  two_folds:
    sheet: {width_mm: 40, height_mm: 130}
    mesh: {kind: graded, spacing_mm: 15}
    paper: {preset: kami}
    folds:
      - {line_mm: [[0, 28], [40, 32]], move_mm: [0, 0]}
      - {line_mm: [[0, 100], [40, 100]], move_mm: [0, 130]}
    stages: {release: {free_s: 0.2}}
