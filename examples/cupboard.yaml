# The sheet is folded in half and unfolded, and both edges are folded to that crease.
variants:
  cupboard:
    sheet: {width_mm: 150, height_mm: 150}
    paper: {preset: kami}
    folds:
      - {bring_mm: [0, 0], to_mm: [150, 0]}
      - unfold
      - {bring_mm: [0, 0], to_mm: [75, 0]}
      - {bring_mm: [150, 0], to_mm: [75, 0]}
