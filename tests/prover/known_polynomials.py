"""Inequalities in three or four variables that are true by construction, and their neighbours that are false by a hair.

Each is a classical inequality, tight where its arguments are equal, at scaled variables.
"""

from fractions import Fraction

from prover.known_truths import TINY, Known

# larger ≥ smaller for positive A, B, C and D, with equality where they are all 1.
CLASSICAL = [
    ("A^2 + B^2 + C^2", "A*B + B*C + C*A"),
    ("A^3 + B^3 + C^3", "3*A*B*C"),
    ("A^3 + B^3 + C^3 + 3*A*B*C", "A*B*(A + B) + B*C*(B + C) + C*A*(C + A)"),
    ("(A + B + C)*(1/A + 1/B + 1/C)", "9"),
    ("A/(B + C) + B/(C + A) + C/(A + B)", "3/2"),
    ("(A + B)*(B + C)*(C + A)", "8*A*B*C"),
    ("A^2/B + B^2/C + C^2/A", "A + B + C"),
    ("A^4 + B^4 + C^4 + D^4", "4*A*B*C*D"),
    ("A + B + C", "sqrt(A*B) + sqrt(B*C) + sqrt(C*A)"),
    ("(A^2 + 1)*(B^2 + 1)*(C^2 + 1)", "8*A*B*C"),
]
# The same under a constraint that 1, 1, 1 meets.
CONSTRAINED = [
    ("A + B + C == 3", "A^2 + B^2 + C^2", "3"),
    ("A + B + C == 3", "1", "A*B*C"),
    ("A + B + C == 3", "6", "sqrt(A + 3) + sqrt(B + 3) + sqrt(C + 3)"),
    ("A*B*C == 1", "A^2 + B^2 + C^2", "A + B + C"),
    ("A*B*C == 1", "(1 + A)*(1 + B)*(1 + C)", "8"),
    ("A^2 + B^2 + C^2 == 3", "3", "A + B + C"),
    ("A*B + B*C + C*A == 3", "A + B + C", "3*A*B*C"),
]


def _instance(draw, kind, statement, *hypotheses):
    margin, truth = draw.choice([("", "true"), ("", "true"), (f" + {draw.choice(TINY)}", "false")])
    texts, names = [statement + margin, *hypotheses], draw.sample("abcxyzuvw", 4)
    used = [name for letter, name in zip("ABCD", names, strict=True) if letter in statement + "".join(hypotheses)]
    for letter, name in zip("ABCD", names, strict=True):
        scale = draw.choice([1, 1, 1, 1, 2, Fraction(1, 2)])
        texts = [text.replace(letter, name if scale == 1 else f"({scale}*{name})") for text in texts]
    return Known(f"{kind}, {truth}", truth, texts[0], (*(f"{name} > 0" for name in used), *texts[1:]))


def classical(draw):
    return _instance(draw, "several variables", " >= ".join(draw.choice(CLASSICAL)))


def constrained(draw):
    constraint, *sides = draw.choice(CONSTRAINED)
    return _instance(draw, "under a constraint", " >= ".join(sides), constraint)


KINDS = [classical, constrained]
