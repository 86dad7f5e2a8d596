"""The two ways in which coxa says no."""


class InputError(ValueError):
    """An input is refused. The message names the file, the cause and the remedy."""


class UnmeasurableError(Exception):
    """The input is sound, but a quantity cannot be had from it. The message is the reason."""
