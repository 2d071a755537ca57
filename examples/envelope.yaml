# The envelope: two corners to the middle, the third past it, and the last one down.
variants:
  envelope:
    sheet: {width_mm: 150, height_mm: 150}
    paper: {preset: kami}
    folds:
      - {bring_mm: [150, 0], to_mm: [75, 75]}
      - {bring_mm: [0, 150], to_mm: [75, 75]}
      - {bring_mm: [0, 0], to_mm: [93.75, 93.75]}
      - {bring_mm: [150, 150], to_mm: [75, 75]}
