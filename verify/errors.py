"""The ways in which the product declines to answer."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place; the command exits with 2."""


class Undefined(InputError):
    """An expression has no real value here, as with 1/0 or log(−1)."""


class Undecided(ArithmeticError):
    """The question could not be settled within the limits; the command exits with 3."""
