# A carton of 50 x 40 x 80 mm. It is glued flat, erected, and closed at each end by a tuck flap.
variants:
  sleeve:
    sheet: {pattern: carton.svg}
    paper: {preset: carton}
    folds:
      - &front {creases_mm: [[64, 95]], to_deg: 180}  # the front, with its tab
      - &side {creases_mm: [[154, 95]], to_deg: 180}  # a side, onto the glue
      - &erect {creases_mm: [[14, 95], [64, 95], [104, 95], [154, 95]], to_deg: 90}
  carton:
    sheet: {pattern: carton.svg}
    paper: {preset: carton}
    folds:
      - *front
      - *side
      - *erect
      - {creases_mm: [[84, 55], [174, 55], [84, 135], [174, 135]], to_deg: 90}  # the dust flaps
      - {creases_mm: [[110, 55], [129, 15]], to_deg: 90}                        # a lid and its tuck
      - {creases_mm: [[110, 135], [129, 175]], to_deg: 90}                      # the other
