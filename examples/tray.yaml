# A tray of 110 x 70 x 30 mm with two handles. Its corner tabs are glued inside its end walls.
variants:
  tray:
    sheet: {pattern: tray.svg}
    paper: {preset: carton}
    folds:
      - {creases_mm: [[85, 30], [85, 100]], to_deg: 90}                        # the long walls
      - {creases_mm: [[30, 15], [140, 15], [30, 115], [140, 115]], to_deg: 90}  # their tabs
      - {to_deg: 90}                                                           # all the rest
