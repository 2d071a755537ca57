# The five-fold plane, with its nose at y = 0: flat, and with its wings opened.
variants:
  plane: &plane
    sheet: {width_mm: 150, height_mm: 150}
    paper: {preset: kami}
    folds:
      - {bring_mm: [0, 0], to_mm: [75, 75]}
      - {bring_mm: [150, 0], to_mm: [75, 75]}
      - {line_mm: [[75, 0], [75, 150]], move_mm: [0, 150], kind: mountain}
      - {line_mm: [[75, 0], [120, 150]], move_mm: [140, 140], layers: 1}
      - {line_mm: [[75, 0], [120, 150]], move_mm: [140, 140], layers: 1, kind: mountain}
  plane_opened:
    <<: *plane
    folds:
      - {bring_mm: [0, 0], to_mm: [75, 75]}
      - {bring_mm: [150, 0], to_mm: [75, 75]}
      - {line_mm: [[75, 0], [75, 150]], move_mm: [0, 150], kind: mountain}
      - {line_mm: [[75, 0], [120, 150]], move_mm: [140, 140], layers: 1, angle_deg: 90}
      - {line_mm: [[75, 0], [120, 150]], move_mm: [140, 140], layers: 1, kind: mountain, angle_deg: 90}
