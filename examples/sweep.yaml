# Tool load × paper × step: 24 points, which share three folds.
sweeps:
  sweep:
    base:
      mesh: {kind: graded}
    vary:
      tool.load_n: [0.1, 0.3, 0.6, 1.2]
      paper.preset: [kami, copy, card]
      stages.press.step_s: [1/60, 1/120]
