"""The shell solver: one implicit step of paper, contact and solids, on plain arrays."""
