# The flapping bird and the crane, from a 150 mm square of kami on which every crease is scored.
variants:
  flapping_bird:
    sheet: &square_base
      width_mm: 150
      height_mm: 150
      scored: true
      scores_mm:
        - [75, 0, 75, 150, -180]
        - [0, 75, 150, 75, -180]
        - [0, 0, 150, 150, 180]
        - [0, 150, 150, 0, 0]  # it ends flat, but lets the model open like a book
    paper: {preset: kami}
    folds:
      - collapse
      - &petal {kind: petal, line_mm: [[75, 118.934], [31.066, 75]], move_mm: [10, 140]}
      - turn_over
      - &other_petal {kind: petal, line_mm: [[75, 118.934], [118.934, 75]], move_mm: [140, 140]}
      - &neck {kind: inside_reverse, line_mm: [[96.967, 96.967], [79.866, 143.952]], move_mm: [135, 137]}
      - &tail {kind: inside_reverse, line_mm: [[96.967, 96.967], [143.952, 79.866]], move_mm: [137, 135]}
      - &head {kind: inside_reverse, line_mm: [[44.17, 101.586], [34.17, 118.907]], move_mm: [32.3, 103.6]}
  crane:
    sheet: *square_base
    paper: {preset: kami}
    folds:
      - collapse
      - *petal
      - turn_over
      - *other_petal
      # Narrow the legs, in front and behind.
      - {line_mm: [[150, 150], [65.896, 95.903]], move_mm: [82, 118], layers: 2}
      - {line_mm: [[150, 150], [95.903, 65.896]], move_mm: [118, 82], layers: 2}
      - {line_mm: [[150, 150], [65.896, 95.903]], move_mm: [82, 118], layers: 2, kind: mountain}
      - {line_mm: [[150, 150], [95.903, 65.896]], move_mm: [118, 82], layers: 2, kind: mountain}
      - *neck
      - *tail
      - *head
      # Open both wings, together.
      - {line_mm: [[60, 110], [110, 60]], move_mm: [50, 50], layers: 1, angle_deg: 100}
      - {line_mm: [[60, 110], [110, 60]], move_mm: [50, 50], layers: 1, angle_deg: 100, kind: mountain}
