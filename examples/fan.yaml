# A fan of seven pleats, folded to the front and to the back in turn.
variants:
  fan:
    sheet: {width_mm: 200, height_mm: 120}
    paper: {preset: copy}
    folds:
      - {line_mm: [[25, 0], [25, 120]], move_mm: [0, 0]}
      - {line_mm: [[50, 0], [50, 120]], move_mm: [0, 0], kind: mountain}
      - {line_mm: [[75, 0], [75, 120]], move_mm: [0, 0]}
      - {line_mm: [[100, 0], [100, 120]], move_mm: [0, 0], kind: mountain}
      - {line_mm: [[125, 0], [125, 120]], move_mm: [0, 0]}
      - {line_mm: [[150, 0], [150, 120]], move_mm: [0, 0], kind: mountain}
      - {line_mm: [[175, 0], [175, 120]], move_mm: [0, 0]}
