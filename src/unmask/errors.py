"""The error that users see."""


class UnmaskError(ValueError):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback."""
