"""Paper in a MuJoCo model: material, crease memory, reactions and the guarded step."""
