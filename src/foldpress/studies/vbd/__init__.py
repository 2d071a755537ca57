"""One fold in MuJoCo and in a VBD solver."""
