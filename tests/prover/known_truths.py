"""Random statements whose truth is known by construction, with no help from the prover.

Each is built from a *gap*: a classical function of u that is positive but for a zero at u = 0. The gap is taken at a
function of x that vanishes at one known point, and is then scaled, shifted and split between the two sides.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

from verify.prover.settling import settle
from verify.proving import read

# larger ≥ smaller, with equality only at u = 0. These hold for every real u.
GAPS = [
    ("exp(U)", "1 + U"),
    ("exp(U) + exp(-U)", "2 + U^2"),
    ("exp(U)", "1 + U + U^2/2 + U^3/6"),
    ("1 + U*exp(U)", "exp(U)"),
    ("U^2", "log(1 + U^2)"),
    ("sqrt(1 + U^2)", "1"),
    ("1 + U^2/2", "sqrt(1 + U^2)"),
    ("log(1 + exp(U))", "log(2) + U/2"),
    ("U^4 + U^2", "U^3"),
    ("abs(U)", "U^2/(1 + abs(U))"),
    ("max(U, -2*U)", "log(1 + abs(U))"),
]
# These hold for u > −1.
GAPS_ABOVE_MINUS_ONE = [
    ("U", "log(1 + U)"),
    ("log(1 + U)", "U/(1 + U)"),
    ("(1 + U)*log(1 + U)", "U"),
    ("1 + U/2", "sqrt(1 + U)"),
    ("(1 + U)^(5/3)", "1 + 5*U/3"),
    ("(1 + U)*log(1 + U) - U", "(sqrt(1 + U) - 1)^2"),
    ("U^2", "(1 + U)*log(1 + U) - U"),
    ("U*(6 + U)/(6 + 4*U)", "log(1 + U)"),
]
# For positive x and a, each is zero only at x = a; those of the first list are above −1.
RATIOS = ["X/A - 1", "A/X - 1", "sqrt(X/A) - 1", "(X - A)/(X + A)", "(X/A)^2 - 1"]
DIFFERENCES = ["X - A", "(A - X)/3", "log(X/A)", "1/X - 1/A"]
WEIGHTS = ["1", "1", "3/7", "x", "1/(1 + x)", "exp(-x)", "sqrt(x)", "log(2 + x)"]
PADDINGS = ["0", "0", "x", "log(x)", "sqrt(x + 1)", "pi", "1/x"]
TINY = ["1e-3", "1e-12", "1e-40", "1e-200"]


@dataclass(frozen=True)
class Known:
    """`truth` is "true", "false", or "unacceptable": true where it is defined, but undefined somewhere or vacuous."""

    kind: str
    truth: str
    statement: str
    hypotheses: tuple[str, ...] = ()
    unit: str = "nats"

    def verdict(self):
        """By the kernel alone."""
        found = settle(read(self.statement, self.hypotheses, unit=self.unit).statement).verdict
        return "undecided" if found is None or found.trusts else "proved" if found.proof else "refuted"

    def contradicts(self, verdict):
        return verdict != "undecided" and self.truth != ("false" if verdict == "refuted" else "true")


def statements(count, seed):
    draw = random.Random(seed)
    return [KINDS[index % len(KINDS)](draw) for index in range(count)]


def _point(draw):
    return Fraction(draw.randint(1, 400), draw.choice([1, 7, 13, 97, 100, 1009]))


def _sides(draw, tight):
    """Two sides, the first larger but for a tie at x = tight."""
    anywhere = draw.random() < 0.5
    inner = draw.choice(RATIOS + DIFFERENCES if anywhere else RATIOS).replace("X", "x").replace("A", f"({tight})")
    weight, padding = draw.choice(WEIGHTS), draw.choice(PADDINGS)
    gap = draw.choice(GAPS if anywhere else GAPS_ABOVE_MINUS_ONE)
    return [f"({weight})*({side.replace('U', f'({inner})')}) + {padding}" for side in gap]


def _around(draw, point):
    """A domain of positive x that holds the point."""
    lower = draw.choice(["x > 0", f"x > {point / 3}", f"x >= {point / 2}", f"x >= {point}"])
    return lower, *draw.choice([(), (), (f"x < {5 * point}",), (f"x <= {point + 1}",)])


def tight(draw):
    larger, smaller = _sides(draw, point := _point(draw))
    return Known("tight at a point", "true", f"{larger} >= {smaller}", _around(draw, point))


def false_at_one_point(draw):
    larger, smaller = _sides(draw, point := _point(draw))
    return Known("false at one point", "false", f"{larger} > {smaller}", _around(draw, point))


def strict_beside_the_tie(draw):
    larger, smaller = _sides(draw, point := _point(draw))
    domain = draw.choice([(f"x > {point}",), (f"0 < x < {point}",), ("x > 0", f"x != {point}")])
    return Known("strict beside the tie", "true", f"{smaller} < {larger}", domain)


def nudged(draw):
    larger, smaller = _sides(draw, point := _point(draw))
    sign, truth = draw.choice([("+", "true"), ("-", "false"), ("-", "false")])
    return Known(f"{truth} by a hair", truth, f"{larger} {sign} {draw.choice(TINY)} > {smaller}", _around(draw, point))


def false_far_out(draw):
    """The left side grows faster, but is scaled so that it overtakes only beyond 10⁹."""
    faster, slower = draw.choice([("x", "log(x)"), ("x*log(x)", "x"), ("sqrt(x)", "log(x)^2"), ("x^2", "x*sqrt(x)")])
    scale = draw.randint(40, 200) if slower == "x" else f"{draw.randint(1, 9)}e{draw.randint(12, 40)}"
    return Known("false far out", "false", f"{faster} <= {scale}*({slower})", (f"x > {draw.randint(3, 50)}",))


def tight_in_the_limit(draw):
    larger, smaller = draw.choice(GAPS + GAPS_ABOVE_MINUS_ONE)
    inner = draw.choice([f"({_point(draw)})/x", "exp(-x)", f"1/sqrt(x + {draw.randint(0, 9)})"])
    margin, truth = draw.choice([("0", "true"), (draw.choice(TINY), "false")])
    statement = f"{larger} > {smaller} + {margin}".replace("U", f"({inner})")
    return Known(f"{truth} in the limit", truth, statement, ("x > 0",))


def diagonal(draw):
    larger, smaller = _sides(draw, draw.choice(["y", "2*y", "y^2", "1/y", "y + 1"]))
    relation, truth = draw.choice([(">=", "true"), (">=", "true"), (">", "false"), ("- 1e-40 >=", "false")])
    domain = draw.choice([("x > 0", "y > 0"), ("0 < y < 2", "0 < x < 5")])
    return Known(f"two variables, {truth}", truth, f"{larger} {relation} {smaller}", domain)


def identity(draw):
    a, b = (draw.choice(["x", "y", "x + y", "1 + x^2", "x*y + 2", "exp(x)", "sqrt(y) + 1"]) for _ in range(2))
    left, right = draw.choice(
        [
            ("log(A*B)", "log(A) + log(B)"),
            ("sqrt(A/B)*B", "sqrt(A*B)"),
            ("exp(2*log(A) - B)*exp(B)", "A^2"),
            ("sqrt(A + B + 2*sqrt(A*B))", "sqrt(A) + sqrt(B)"),
            ("max(A, B) + min(A, B)", "A + B"),
            ("A^B*A", "A^(B + 1)"),
        ]
    )
    error, truth = draw.choice([("0", "true"), (f"{draw.choice(TINY)}*x", "false")])
    statement = f"{left} == {right} + {error}".replace("A", f"({a})").replace("B", f"({b})")
    return Known(f"identity, {truth}", truth, statement, ("x > 0", "y > 0"))


def wrong_on_the_other_side(draw):
    """Rules of algebra that hold only for one sign."""
    point = _point(draw)
    left, right = draw.choice(
        [("sqrt(U^2)", "U"), ("(U^2)^(3/2)", "U^3"), ("(U^4)^(1/4)", "U"), ("exp(log(U^2)/2)", "U"), ("abs(U)/U", "1")]
    )
    statement = f"{left} == {right}".replace("U", f"(x - {point})")
    hair = Fraction(draw.choice(TINY))
    domain, truth = draw.choice([((f"x > {point}",), "true"), ((f"x > {point - hair}", f"x != {point}"), "false")])
    return Known(f"depends on a sign, {truth}", truth, statement, domain)


def unacceptable(draw):
    larger, smaller = _sides(draw, _point(draw))
    hole = _point(draw)
    if draw.random() < 0.25:
        empty = draw.choice([(f"x > {hole}", f"x < {hole}"), ("x > 0", "log(x) > x"), ("x > 0", "exp(x) <= 1")])
        return Known("empty domain", "unacceptable", f"{larger} >= {smaller}", empty)
    nothing = draw.choice(["U/U - 1", "0*log(U^2)", "0*sqrt(U^2 - 1e-200)", "1/U - 1/U", "0/(exp(U) - 1)"])
    statement = f"{larger} + {nothing.replace('U', f'(x - {hole})')} >= {smaller}"
    return Known("undefined somewhere", "unacceptable", statement, ("x > 0",))


KINDS = [
    tight,
    false_at_one_point,
    strict_beside_the_tie,
    nudged,
    false_far_out,
    tight_in_the_limit,
    diagonal,
    identity,
    wrong_on_the_other_side,
    unacceptable,
]
