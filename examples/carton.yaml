# A carton of 60 x 40 x 80 mm. It is glued flat, erected, and closed at each end by a tuck flap.
variants:
  carton:
    sheet: {pattern: carton.svg}
    paper: {preset: carton}
    folds:
      - {creases_mm: [[74, 95]], to_deg: 180}                                    # the front, with the tab
      - {creases_mm: [[174, 95]], to_deg: 180}                                   # a side, onto the glue
      - {creases_mm: [[14, 95], [74, 95], [114, 95], [174, 95]], to_deg: 90}     # erect the sleeve
      - {creases_mm: [[94, 55], [194, 55], [94, 135], [194, 135]], to_deg: 90}   # the dust flaps
      - {creases_mm: [[144, 15], [144, 175]], to_deg: 70}                        # break the tucks in
      - {creases_mm: [[144, 55], [144, 15]], to_deg: 90}                         # one lid and its tuck
      - {creases_mm: [[144, 135], [144, 175]], to_deg: 90}                       # the other
