"""The entropies of a rational law, exactly: each is a rational combination of the logarithms of primes."""

import functools
from collections.abc import Mapping

from flint import fmpq

from verify.kernel.evaluation import Evaluator
from verify.kernel.syntax import (
    ZERO,
    Node,
    applied,
    eq,
    for_each,
    function,
    in_range,
    lt,
    make,
    mapped,
    number,
    subtrees,
    total,
)
from verify.kernel.theorem import Theorem
from verify.notation.points import vector_of
from verify.prover.core import logic, sums
from verify.prover.core.polynomials import scaled, sum_of
from verify.prover.methods.entropies.partitions import X
from verify.prover.methods.entropies.reasoning import guarded_log, under


def entropies_in(formula: Node) -> list[Node]:
    """The sums of the shape Σ w·log q in which nothing is left open."""

    def is_entropy(node: Node) -> bool:
        body = node.args[2].args[0]
        return (
            body.op == "mul" and body.args[1].op == "if" and body.args[1] is guarded_log(body.args[1].args[0].args[-1])
        )

    return [it for it in subtrees(formula) if it.op == "sum" and not it.free and not it.loose and is_entropy(it)]


def replaced(formula: Node, values: Mapping[Node, Node]) -> Node:
    return mapped(formula, lambda node, _: node.depth < 3, lambda node, *_: values.get(node))


@functools.lru_cache(1 << 8)
def exactly(node: Node) -> Theorem:
    """That a combination of the logarithms of primes equals such a sum."""
    low, high, summand = node.args
    weight, logarithm = applied(summand, X).args
    mass, evaluator = logarithm.args[0].args[1], Evaluator({})
    outcomes = [(fmpq(it),) for it in range(1, int(high.data) + 1)]
    masses: list[fmpq] = [evaluator.value(summand.args[0].args[1].args[0].args[1], it) for it in outcomes]
    weights = [evaluator.value(summand.args[0].args[0], it) for it in outcomes]
    exponents = [{**dict(it.p.factor()), **{prime: -power for prime, power in it.q.factor()}} for it in masses]

    # The mass is a product of powers of primes, whose exponents are looked up in tables.
    product, log_of_product = number(1), logic.evaluate(eq(make("log", 1), 0))
    positive, means, value = logic.evaluate(lt(0, product)), [], []
    for prime in sorted({prime for found in exponents for prime in found}):
        column = [found.get(prime, 0) for found in exponents]
        exponent = applied(vector_of(column), X)
        power, is_positive = number(prime) ** exponent, logic.evaluate(lt(0, prime))
        as_exp = logic.apply(logic.law("power", prime, exponent), is_positive)
        power_is_positive = logic.algebra(lt(0, power), as_exp.conclusion.args[1], rewrites=[as_exp])
        rewrites = [
            logic.apply(logic.law("log_of_product", power, product), power_is_positive, positive),
            logic.apply(logic.law("log_of_power", prime, exponent), is_positive),
            log_of_product,
        ]
        product, expanded = power * product, exponent * make("log", prime) + log_of_product.conclusion.args[1]
        log_of_product = logic.algebra(eq(make("log", product), expanded), rewrites=rewrites)
        positive = logic.algebra(lt(0, product), product, [power_is_positive, positive])
        mean = sum(it * power for it, power in zip(weights, column, strict=True))
        means.append((make("log", prime), weight * exponent, mean))
        value.append(scaled(mean, make("log", prime)) if mean else ZERO)

    tabled = logic.evaluate(for_each(X, low, high, eq(mass, product)))
    tabled = logic.apply(logic.instance(tabled, X), logic.assume(in_range(X, low, high)))
    each = logic.chained(under(guarded_log, tabled), Theorem("branch", guarded_log(product), positive), log_of_product)
    rest, steps = ZERO, [logic.law("sum_of_zeros", low, high)]
    for constant, entry, mean in means:
        steps.append(logic.law("sum_is_linear", low, high, constant, function(X, entry), function(X, rest)))
        steps.append(logic.evaluate(eq(total(X, low, high, entry), mean)))
        rest = constant * entry + rest
    steps.append(sums.of_equals(X, low, high, logic.algebra(eq(weight * logarithm, rest), rewrites=[each])))
    return logic.algebra(eq(sum_of(value), node), rewrites=steps)
