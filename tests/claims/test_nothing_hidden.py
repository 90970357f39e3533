"""What is printed about a claim or a certificate is what was checked."""

import pytest

import verify
from verify import INTEGERS, REALS, SETS, check, claim, distributions, for_all, log, named, number, total
from verify.claims import fallback
from verify.claims.formal import on_symbols
from verify.kernel.syntax import ZERO, Node, eq, function, le, make, symbol, var
from verify.notation import definitions, read_statement, text
from verify.proving import claim_of, read


def test_an_example_that_was_not_evaluated_does_not_count():
    @claim(n=INTEGERS, only_tested="its examples are what is tested")
    def unbounded(n):
        return for_all(lambda t: log(t**2 + 1) < 1000 + n**2)

    @claim(n=INTEGERS, only_tested="its examples are what is tested")
    def tied(n):
        return log(2 * n**2 + 2) == log(2) + log(n**2 + 1)

    assert (check(unbounded, examples=6).verdict, check(tied, examples=6).verdict) == ("undecided", "tested")


def test_what_the_kernel_finds_undefined_is_not_proved():
    assert verify.prove("inf^inf > 0").verdict == "undecided"


def test_the_cell_prover_loses_no_side_of_an_alternative():
    # The second side holds at x = −0.567…, which is no exact witness.
    def applies(where):
        return fallback.applies_to(on_symbols(claim_of(read("x > 0", where)), {}))

    assert not applies("log(x) > 5 or exp(x) == -x")
    assert not applies("x < 9 and (exp(x) == -x or sqrt(x) > 5)")
    assert applies("x > 5 or exp(x) == -x")


def test_every_label_is_explained():
    @claim(S=SETS, p=distributions(over="S"))
    def renamed(S, p):
        return S.all(lambda s: named("q", p(s), s) == p(s))

    @claim(x=REALS)
    def two_meanings(x):
        return named("g", x * x, x) + named("g", (x + 1) * (x + 1), x + 1) + named("g", number(5), -x) > 0

    @claim(x=REALS)
    def long(x):
        return named("g", total(x**2 + shift for shift in range(70)), x) >= 0

    @claim(x=REALS)
    def many(x):
        return total(named(f"c{shift}", x**2 + shift) for shift in range(40)) >= 0

    def explained(it):
        return [name.text for name in check(it, examples=2).names]

    assert explained(renamed) == ["q(s) = p(s)"]
    assert explained(two_meanings) == ["g(x) = x·x", "g(-x) = 5"]
    assert explained(long)[0].startswith("g(x) = x² + 0")
    assert explained(many)[-1].startswith("10 more labels")


def test_a_certificate_cannot_hide_a_condition_under_a_notation():
    constant = function(var("i"), var("x"))
    zero = definitions.named("z", ZERO, constant)
    hidden = definitions.provided(zero, definitions.distribution(constant))
    assert "provided" in text(eq(Node("named", (hidden, zero, constant), "of distributions"), 0), labels=False)


@pytest.mark.parametrize("name", ["f", "exp"])
def test_only_a_declared_generator_is_printed_as_one(name):
    f, p = symbol(name, 1), symbol("p", 1)
    assert "provided 0 ≤ x" in text(le(0, definitions.generator_at(f, var("x"))), labels=False)
    assert "D[" not in text(le(0, definitions.symbolic_divergence(f, p, p)), labels=False)


def test_a_declared_generator_is_printed_short():
    statement = read_statement("f(x) <= D[f](p||q)", "generator(f), distribution(p,q)").statement
    assert text(make("and", *statement.hypotheses, statement.goal), labels=False).endswith("f(x) ≤ D[f](p‖q)")


def test_a_symbol_cannot_pass_for_lamberts_function():
    assert text(var("lambertw", 1), labels=False) != text(make("lambertw", 1), labels=False)
