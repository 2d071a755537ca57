variants:
  sample:
    sheet: {width_mm: 30, height_mm: 60}
    mesh: {spacing_mm: 15, creases: banded}
    paper: {preset: copy}
    memory: {law: reference}
    control: true
    folds:
      - {line_mm: [[0, 30], [30, 30]], move_mm: [0, 60]}
    tool: {load_n: 1}
    stages: {fold: {step_s: 1/30}, release: {free_s: 0.2}}
