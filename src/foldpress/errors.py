"""The errors that foldpress raises on purpose. Each message is complete without a traceback."""


class FoldpressError(Exception):
    """Base class of every error below."""


class SettingsError(FoldpressError, ValueError):
    """A setting, an argument or an input file cannot be used. The message names it."""


class RecordError(FoldpressError):
    """A stored file is damaged, does not fit, or cannot be written. The message names it."""


class SimulationError(FoldpressError):
    """The simulation cannot go on. It is left in its last good state."""
