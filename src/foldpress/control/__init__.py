"""The phases of one fold: carry the flap, press the crease, let go."""
