"""Hands, and one controller for each kind of stage: carry, press, turn, open and let go."""
