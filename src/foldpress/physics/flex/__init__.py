"""The flex solver: the published experiment, on the step and the contacts of MuJoCo itself."""
