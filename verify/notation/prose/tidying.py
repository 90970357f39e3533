"""The formulas of a proof as an author would set them: by name, with plain letters, and without the rules' litter."""

from collections.abc import Iterable

from verify.kernel.syntax import FALSE, ONE, ZERO, Node, make, mapped, substituted, subtrees, symbol, var
from verify.kernel.verdict import Statement
from verify.notation.definitions import label_of
from verify.notation.labels import Labels
from verify.notation.printing import latex, text
from verify.notation.prose.lines import Formula

_LONGEST_BRIEF_FORMULA, _LONGEST_FORMULA = 240, 1500
_LETTERS_AFTER = {"t": "suvw", "k": "ijlm", "n": "mkjl", "a": "bcd", "b": "cd"}


class Letters:
    """Names that a reader can take in, for the variables that a prover brought in."""

    def __init__(self, kept: Iterable[str], labels: Iterable[Node]) -> None:
        self._of = {name: name for name in kept}
        self._taken = {*self._of, *(label_of(it)[0] for it in labels)}

    def put_into(self, node: Node) -> Node:
        return substituted(node, {(name, arity): symbol(self.of(name), arity) for name, arity in sorted(node.free)})

    def of(self, name: str) -> str:
        if name not in self._of and not name.startswith(("#size", "#outcomes")) and "#" in name:
            stem, _, role = name.partition("#")
            if role.isalpha():  # a part of a function symbol, such as its slope
                return name
            first = stem[0] if stem[:1].isalpha() else "u"
            choices = [first, *_LETTERS_AFTER.get(first, "uvwyz")]
            choices += [f"{first}_{serial}" for serial in range(1, len(self._taken) + 2)]
            self._of[name] = next(it for it in choices if it not in self._taken)
            self._taken.add(self._of[name])
        return self._of.get(name, name)


class Tidier:
    def __init__(self, statement: Statement, steps: Iterable[Node], *, in_full: bool) -> None:
        """The `steps` of a written proof may have labels of their own."""
        self.in_full = in_full
        self.labels = Labels([statement.goal, *statement.hypotheses, *steps], frozenset(statement.free))
        self.letters = Letters((name for name, _ in statement.free), self.labels.found)
        self.hides_zero_masses = not in_full and bool(self.labels.found)
        self.hid_a_zero_mass = False

    def abbreviate(self, term: Node, letter: str) -> None:
        self.labels.learn(term, var(f"{letter}#pool0"))

    def formula(self, node: Node) -> Formula:
        shown, limit = self._readable(node), _LONGEST_FORMULA if self.in_full else _LONGEST_BRIEF_FORMULA
        return Formula(text(shown, terse=True, limit=limit), latex(shown, limit=4 * limit))

    def is_short(self, node: Node) -> bool:
        return len(text(self.labels.folded(node), terse=True, limit=_LONGEST_BRIEF_FORMULA)) < _LONGEST_BRIEF_FORMULA

    def _readable(self, root: Node) -> Node:
        def tidied(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
            if self.hides_zero_masses and _is_zero_mass_convention(node):
                self.hid_a_zero_mass = True
                return args[2]
            return _plainer(Node(node.op, args, node.data))

        plain = mapped(self.labels.folded(root), lambda node, _: node.op in ("number", "named"), tidied)
        return self.letters.put_into(plain)


def _is_zero_mass_convention(node: Node) -> bool:
    """Whether it is like "0 if p = 0, else p·log p", for an entry p of a vector."""
    test = node.args[0] if node.op == "if" else FALSE
    if test.op != "eq" or test.args[1] is not ZERO:
        return False
    is_mass = test.args[0].op in ("var", "named") and len(test.args[0].args) > (test.args[0].op == "named")
    return is_mass and any(it.op in ("log", "div") for it in subtrees(node.args[2]))


def _plainer(node: Node) -> Node:
    """Without the zeros, ones and double signs that rules leave behind."""
    match node.op, node.args:
        case "add", terms:
            return _sum([it for part in terms for it in _terms(part) if it is not ZERO])
        case "mul" | "div", factors if any(map(_is_negative, factors)):
            sizes = _plainer(make(node.op, *(_negated(it) if _is_negative(it) else it for it in factors)))
            return _negated(sizes) if sum(map(_is_negative, factors)) % 2 else sizes
        case "mul", factors:
            return _product([it for it in factors if it is not ONE])
        case "div", (top, bottom) if bottom is ONE:
            return top
        case "pow", (base, _) if base is ONE:
            return ONE
        case "exp", (inner,) if inner.op == "log":
            return inner.args[0]
        case "neg", (inner,) if inner is ZERO or _is_negative(inner):
            return _negated(inner)
        case "implies", (denied, falsehood) if falsehood is FALSE and denied.op in ("le", "lt"):
            return make("gt" if denied.op == "le" else "ge", *denied.args)
        case "le" | "lt", (left, right) if left is ZERO and any(map(_is_negative, _terms(right))):
            taken = [_negated(it) for it in _terms(right) if _is_negative(it)]
            return make(node.op, _sum(taken), _sum([it for it in _terms(right) if not _is_negative(it)]))
    return node


def _terms(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "add" else (node,)


def _is_negative(node: Node) -> bool:
    return node.op == "neg" or (node.op == "number" and node.data < 0)


def _negated(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("number", (), -node.data) if node.op == "number" else -node


def _sum(terms: list[Node]) -> Node:
    """Without terms that cancel, and starting with one that is added."""
    signed: list[Node] = []
    for term in (-_negated(it) if _is_negative(it) else it for it in terms):
        if (opposite := term.args[0] if term.op == "neg" else -term) in signed:
            signed.remove(opposite)
        else:
            signed.append(term)
    if first := next((it for it in signed if not _is_negative(it)), None):
        signed.remove(first)
        signed.insert(0, first)
    return make("add", *signed) if len(signed) > 1 else signed[0] if signed else ZERO


def _product(factors: list[Node]) -> Node:
    return make("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def moving_part(curve: Node, t: Node) -> Node:
    """A term up to a constant, with like terms in t collected."""
    return _collected(curve, t, constant=False)


def _collected(node: Node, t: Node, *, constant: bool = True) -> Node:
    if node.op == "div":
        return _collected(node.args[0], t) / node.args[1]
    coefficients: dict[Node, list[Node]] = {}
    for term in _terms(node):
        sign, size = ([-ONE], term.args[0]) if term.op == "neg" else ([], term)
        factors = size.args if size.op == "mul" else (size,)
        moving = _product([it for it in factors if t.free <= it.free])
        coefficients.setdefault(moving, []).append(_product([*sign, *(it for it in factors if not t.free <= it.free)]))
    return _sum([_sum(parts) * moving for moving, parts in coefficients.items() if constant or moving is not ONE])
