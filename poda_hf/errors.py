"""The one error that stands for a user's mistake."""


class PodaError(ValueError):
    """Bad input or settings. The command line prints the message alone, so it must name the cause."""
