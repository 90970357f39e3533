"""Whole projects: true and false statements compile, and a project that was tampered with does not."""

import pytest
from kernel.examples import exp_exceeds, refuted

from verify.generators.trees import generator_trees
from verify.kernel.syntax import le, make, var
from verify.kernel.verdict import Statement
from verify.notation.coq import project, write_project
from verify.notation.reading import read_statement
from verify.prover.settling import settle

STATEMENTS = {
    "logarithm": ("log(x) <= x - 1", ["x > 0"]),
    "means": ("sqrt(x*y) <= (x + y)/2", ["x >= 0", "y >= 0"]),
    "squares": ("2*(x + y + z) - x*y*z <= 10", ["x^2 + y^2 + z^2 == 9"]),
    "shares": ("sum(p*x) + sum(q*(1-x)) >= exp(-KL(p||q))/2", ["distribution(p,q)", "vector(x)", "0 <= x <= 1"]),
    "no variables": ("3 < pi < 22/7", []),
    "real exponent": ("x^y > 0", ["x > 0"]),
    "induction": ("2^n >= n^2", ["integer(n)", "n >= 4"]),
    "vectors": ("TV(p||q) >= 0", ["distribution(p,q)"]),
    "false with a guard": ("kl(p,q) >= 3*(p-q)^2", ["0 <= p <= 1", "0 <= q <= 1"]),
    "false for vectors": ("KL(p||q) <= KL(q||p)", ["distribution(p,q)"]),
    "false for entropies": ("I(X;Y|Z) <= I(X;Y)", []),
    "false only at a root": ("x^2 > 2 or x^2 < 2 or x < 0", []),
}
NAMES = [
    "fun",
    "forall",
    "R",
    "sum",
    "ln",
    "pow",
    "I",
    "S",
    "O",
    "λ",
    "x#0",
    "x_0",
    "1",
    "名",
    "",
    '*) Axiom a : False. (* "',
]


def test_true_and_false_statements_compile(folder, build):
    read = {name: read_statement(*it, generators=generator_trees).statement for name, it in STATEMENTS.items()}
    exported = project({name: [settle(statement).verdict] for name, statement in read.items()})
    write_project(folder, exported)
    made = build()
    assert made.returncode == 0, made.stdout
    assert list(exported.theorems) == list(STATEMENTS)


def test_names_that_are_coq_syntax_stay_names(folder, build):
    squares = make("add", *(var(name) ** 2 for name in NAMES))
    write_project(folder, project({NAMES[-1]: [settle(Statement((), le(0, squares))).verdict], "Laws": [refuted()]}))
    made = build()
    assert made.returncode == 0, made.stdout


PROOF = "Proof. exact Part1.bound__theorem. Qed."


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("3 < exp x.", "4 < exp x.", "Error"),
        (PROOF, "Admitted.", "bound.theorem\nThe theorems rest on the assumptions above"),
    ],
)
def test_a_changed_theorem_fails_the_build(old, new, complaint, folder, build):
    write_project(folder, project({"bound": [exp_exceeds(3)]}))
    theorem = folder / "Theorems/bound.v"
    assert theorem.read_text().count(old) == 1
    theorem.write_text(theorem.read_text().replace(old, new))
    made = build()
    assert made.returncode != 0
    assert complaint in made.stdout
    assert build().returncode != 0
