# One corner fold, made by ideal grips and by two kinds of robot. The Pandas need the extra `robot`.
sheet: {width_mm: 150, height_mm: 150}
paper: {preset: copy}
folds:
  - {bring_mm: [0, 150], to_mm: [75, 75]}
variants:
  robots_grippers: {hands: {kind: grippers}}
  robots_panda: {hands: {kind: panda}}
  robots_none: {}
