"""Meshes, crease bands, hinges, materials and measures of shape. No MuJoCo."""
