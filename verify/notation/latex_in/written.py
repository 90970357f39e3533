"""Pieces of the text language, which are bracketed wherever their grouping could be lost."""

from typing import NamedTuple

SUM, PRODUCT, POWER, ATOM = range(4)


class Written(NamedTuple):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def call(name: str, *arguments: Written) -> Written:
    return Written(f"{name}({', '.join(argument.text for argument in arguments)})")


def times(left: Written, right: Written) -> Written:
    return Written(f"{left.within(PRODUCT)}*{right.within(POWER)}", PRODUCT)


def over(top: Written, bottom: Written) -> Written:
    return Written(f"{top.within(PRODUCT)}/{bottom.within(POWER)}", PRODUCT)


def raised(base: Written, exponent: Written) -> Written:
    return Written(f"{base.within(ATOM)}^{exponent.within(ATOM)}", POWER)


def negated(operand: Written) -> Written:
    return Written(f"-{operand.within(PRODUCT)}", SUM)
