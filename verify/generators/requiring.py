"""Recording a function's domain in its term, where the formula alone would have a value beyond it."""

from verify.exact.functions import cases, log, named, sqrt
from verify.exact.terms import Term


def requiring(value: Term, *amounts: Term, strictly: bool = False) -> Term:
    """The value, for amounts that are not negative, or `strictly` positive. The caller checks those with no variable.

    They are kept as the arguments of an empty name: a substitution evaluates them, and a claim must prove them defined.
    """
    guards = [(log if strictly else sqrt)(amount) for amount in amounts if not amount.closed]
    if not guards:
        return value
    # A constant, such as Pearson's f″, must still depend on the amount, or nothing would look inside it.
    varying = cases((guards[0].args[0] > 0, lambda: value), otherwise=lambda: value) if value.closed else value
    return named("", varying, *guards)
