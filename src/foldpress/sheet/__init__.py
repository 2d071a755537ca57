"""Geometry of a sheet: meshes, hinges, fold lines and distances. Free of MuJoCo."""
