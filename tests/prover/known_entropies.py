"""Random statements about entropies whose truth is known by construction, with no help from the prover.

A true one is a sum of informations, which are never negative, written out in joint entropies. A false one fails for a
binary linear code that was drawn first: there the entropy of a set, in bits, is the rank of its variables' parities.
"""

import random
from collections import Counter
from fractions import Fraction

from prover.known_truths import Known

NAMES = ["ABCDEF", "XYZUVW", ["X1", "X2", "X3", "Y", "S", "T"]]
TINY = [Fraction(1, 10**digits) for digits in (1, 3, 9, 12, 40, 200)]


def statements(count, seed):
    draw = random.Random(seed)
    return [KINDS[index % len(KINDS)](draw) for index in range(count)]


def _variables(draw, least=3, most=5):
    return draw.sample(list(draw.choice(NAMES)), draw.randint(least, most))


def _some(draw, names, least=1):
    return frozenset(draw.sample(names, draw.randint(least, min(2, len(names)))))


def _information(draw, names):
    """I(A;B|C), where the sets may overlap: its coefficients by set, and its text."""
    a, b, c = _some(draw, names), _some(draw, names), _some(draw, names, 0)
    form = Counter([a | c, b | c])
    form.subtract([a | b | c, c])
    return form, f"I({_listed(a)};{_listed(b)}{'|' * bool(c)}{_listed(c)})"


def _listed(names):
    return ",".join(sorted(names))


def _weight(draw):
    return Fraction(draw.randint(1, 9), draw.choice([1, 1, 2, 7]))


def _sum(weighted):
    total = Counter()
    for weight, form in weighted:
        total.update({names: weight * value for names, value in form.items()})
    return total


def _side(form, sign):
    terms = [f"{sign * value}*H({_listed(names)})" for names, value in form.items() if names and sign * value > 0]
    return " + ".join(terms) or "0"


def _nonnegative(draw, form, constant=""):
    large, small = _side(form, 1) + constant, _side(form, -1)
    return draw.choice([f"{large} >= {small}", f"{small} <= {large}"])


def _code(draw, names):
    """The rank function of a code in which the first variable is not constant."""
    parities = {name: [draw.randrange(8) for _ in range(draw.choice([1, 1, 2]))] for name in names}
    parities[names[0]].append(draw.randrange(1, 8))

    def rank(chosen):
        span = {0}
        for parity in (it for name in chosen for it in parities[name]):
            span |= {it ^ parity for it in span}
        return len(span).bit_length() - 1

    return rank


def _bits(form, rank):
    return sum(value * rank(names) for names, value in form.items())


def _vanishing(draw, names, rank, count):
    found = []
    while len(found) < count:
        form, text = _information(draw, names)
        if _bits(form, rank) == 0:
            found.append((form, text))
    return found


def _tight(draw, hypotheses):
    """A form that is not negative under the hypotheses, and is 0 at the code, where they hold."""
    names = _variables(draw)
    rank = _code(draw, names)
    assumed, added = _vanishing(draw, names, rank, hypotheses), _vanishing(draw, names, rank, draw.randint(2, 5))
    form = _sum([*((_weight(draw), it) for it, _ in added), *((-_weight(draw), it) for it, _ in assumed)])
    return names, rank, form, tuple(f"{text} {draw.choice(['==', '<='])} 0" for _, text in assumed)


def _unit(draw):
    return draw.choice(["nats", "bits"])


def of_shannons_type(draw):
    names = _variables(draw, 3, 6)
    weights = [_weight(draw) for _ in range(draw.randint(2, 6))] + [draw.choice(TINY)]
    form = _sum((weight, _information(draw, names)[0]) for weight in weights)
    return Known("of Shannon's type", "true", _nonnegative(draw, form), (), _unit(draw))


def under_constraints(draw):
    *_, form, hypotheses = _tight(draw, draw.randint(1, 3))
    return Known("under constraints", "true", _nonnegative(draw, form), hypotheses, _unit(draw))


def false_by_a_hair(draw):
    names, _, form, hypotheses = _tight(draw, draw.randint(0, 3))
    form[frozenset(names[:1])] -= draw.choice(TINY)
    return Known("entropies, false by a hair", "false", _nonnegative(draw, form), hypotheses, _unit(draw))


def with_a_rate(draw):
    """The form is at least what the rate R exceeds an entropy by, which is 0 at the code if R is the bound on it."""
    names, rank, form, hypotheses = _tight(draw, draw.randint(0, 2))
    bounded, truth = frozenset(names[:2]), draw.choice(["true", "false"])
    form[bounded] -= 1
    rate = draw.choice(["R", str(rank(bounded))])
    statement = _nonnegative(draw, form, f" + {rate} {'+' if truth == 'true' else '-'} {draw.choice(TINY)}")
    return Known("with a rate", truth, statement, (*hypotheses, f"H({_listed(bounded)}) <= {rate}"), "bits")


def data_processing(draw):
    """The inner pair shares more. Reversed, it fails if the inner pair is one bit and an outer variable is constant."""
    names = _variables(draw, 3, 6)
    first, last = sorted(draw.sample(range(len(names) - 1), 2))
    outer, inner = f"I({names[first]};{names[-1]})", f"I({names[draw.randint(first, last - 1)]};{names[last]})"
    truth, weight = draw.choice(["true", "false"]), 1 - draw.choice(TINY)
    false = draw.choice([f"{inner} <= {outer}", f"{outer} <= {weight}*{inner}"])  # the latter, if all are one bit
    statement = f"{weight}*{outer} <= {inner}" if truth == "true" else false
    return Known("data processing", truth, statement, (" -> ".join(names),), _unit(draw))


def beyond_shannon(draw):
    """Zhang and Yeung's inequality, with more added; or less a hair, which fails if all are one fair bit."""
    a, b, c, d = names = _variables(draw, 4, 4)
    large = f"I({a};{b}) + I({a};{c},{d}) + 3*I({c};{d}|{a}) + I({c};{d}|{b})"
    if draw.random() < 0.5:
        statement = f"2*I({c};{d}) <= {large} + {draw.choice(TINY)}*{_information(draw, names)[1]}"
        return Known("beyond Shannon", "true", statement, (), _unit(draw))
    return Known("beyond Shannon", "false", f"{2 + draw.choice(TINY)}*I({c};{d}) <= {large}", (), _unit(draw))


KINDS = [of_shannons_type, under_constraints, false_by_a_hair, with_a_rate, data_processing, beyond_shannon]
