# foldpress settings. Every key is optional, and docs/settings.md lists them all.
# Units stand in the keys. A number may be a fraction, such as 1/60.

# The sheet lies on the table from (0, 0) to (width, height).
sheet: {width_mm: 180, height_mm: 220}

# grid | graded | adaptive (told no line) | auto (the grid for a lone crease that lies on its edges)
mesh: {kind: auto, spacing_mm: 10}

# reference | copy | kami | card. A property beside the preset overrides it:
# thickness_mm, grammage_gsm, bending_rigidity_n_m, friction, crease_retention, ...
paper: {preset: reference}

# reference (a crease stays as it was pressed) | elastoplastic (it springs back, yields and ages) |
# auto (the first for the reference paper, and the second for the real ones)
memory: {law: auto}

# The moves, in order, in table coordinates of the ideally folded sheet. docs/folding.md has them
# all, and `foldpress plan` draws them. A FOLD or SVG crease pattern can stand in place of the list.
folds:
  - line_mm: [[0, 130], [90, 220]]  # two points on the fold line
    move_mm: [0, 220]               # a point on the side that is carried over

# sphere | roller | folder. The load `auto` suits the paper, and rises until the crease closes.
tool: {shape: sphere, radius_mm: 6, load_n: auto}

# shell | flex (MuJoCo's own step, as published) | auto (flex for the reference paper, else shell)
engine: {solver: auto}

# default | ipc_retry | ipc, for press and release
contact: {mode: ipc_retry}

# The longest time step of each stage.
stages:
  fold: {step_s: 1/30}
  press: {step_s: 1/60}
  release: {step_s: 1/30, free_s: 3}

# What a fold must meet to pass.
verdict: {min_angle_deg: 170, max_bulge_mm: 2, max_misplacement_mm: 3}

video: {azimuth_deg: auto, elevation_deg: -32, zoom: 1}

# Each variant is a set of overrides of any setting above. A control is meant to end as a bad fold.
variants:
  ipc_retry:
    memory: &published {anywhere: false}  # only the tool's supported contact makes a crease
  default_contact:  # the engine's own contacts, with no retry, so layers pass through each other
    control: true
    memory: *published
    contact: &unguarded {mode: default, stiffened: false}
    stages: {press: {step_s: 1/600}, release: {step_s: 1/120}}
  ipc:
    memory: *published
    contact: {mode: ipc}
  shell:  # the solver of everything else presses from the same checkpoint
    memory: *published
    engine: {solver: shell}
    stages: {fold: {solver: flex}}
  early_release:  # elastic paper, let go on a timer
    control: true
    memory: {deep_press: false}
    grips: {let_go: timer, timer_start_s: 4}
  distributed_plasticity:  # any edge that bends far enough yields, pressed or not
    control: true
    memory: {<<: *published, yield_curvature_per_m: 30}
  elastoplastic:  # the crease springs back and ages, as a real one does
    memory: {law: elastoplastic}
  external_material:  # forces from Numba kernels, through a passive callback
    memory: *published
    paper: {forces: external, bending_law: hinge}

  # These two are the published experiment's own schedule, for `snakemake reference`.
  reference_ipc_retry: &reference
    memory: *published
    paper: {forces: external, bending_law: hinge}
    stages:
      fold: {collision_radius_mm: 0.10}
      press: {control_s: 1/1200, step_s: 1/2400, collision_radius_mm: 0.25}
      release: {step_s: 1/2400}
  reference_default_contact:
    <<: *reference
    control: true
    contact: *unguarded

# What a bare `snakemake` builds and compares. The first one leads the report.
build:
  - ipc_retry
  - default_contact
  - ipc
  - shell
  - early_release
  - distributed_plasticity
  - external_material
