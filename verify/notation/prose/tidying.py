"""The formulas of a proof as an author would set them: by name, with plain letters, and without the rules' litter."""

from verify.kernel.meaning import value
from verify.kernel.syntax import FALSE, INF, ONE, ZERO, Node, make, mapped, negation, subtrees, var
from verify.kernel.verdict import Statement
from verify.notation.printing import latex, text
from verify.notation.prose.lines import Formula

_LONGEST_BRIEF_FORMULA, _LONGEST_FORMULA = 240, 1500


class Tidier:
    def __init__(self, statement: Statement, *, in_full: bool) -> None:
        self.in_full = in_full
        written = subtrees(statement.goal, *statement.hypotheses)
        notations = [it for it in written if it.op == "named" and it.sort == "t" and not it.loose]
        # A notation is printed by its name wherever its expansion occurs.
        self.names = {value(it).real: it for it in reversed(notations) if value(it).real.size > 3}
        for notation in notations:
            if (finite := value(notation).finite).op == "forall":
                self.names |= {finite: make("lt", notation, INF), negation(finite): make("eq", notation, INF)}
        self.letters: dict[str, str] = {name: name for name, _ in statement.free}
        self.hides_zero_masses = not in_full and bool(self.names)
        self.hid_a_zero_mass = False

    def abbreviate(self, term: Node, letter: str) -> None:
        self.names.setdefault(term, var(self._letter(f"{letter}#{len(self.names)}", first=letter)))

    def formula(self, node: Node) -> Formula:
        shown, limit = self._readable(node), _LONGEST_FORMULA if self.in_full else _LONGEST_BRIEF_FORMULA
        return Formula(text(shown, limit=limit), latex(shown, limit=4 * limit))

    def _readable(self, root: Node) -> Node:
        def tidied(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
            if node.op == "var" and not args:
                return var(self._letter(node.data))
            if self.hides_zero_masses and _is_zero_mass_convention(node):
                self.hid_a_zero_mass = True
                return args[2]
            return _plainer(Node(node.op, args, node.data))

        def is_kept(node: Node, _: int) -> bool:
            return node.op in ("number", "named")

        return mapped(mapped(root, is_kept, lambda node, *_: self.names.get(node)), is_kept, tidied)

    def _letter(self, name: str, first: str = "") -> str:
        """A name that a reader can take in, for a variable that the prover brought in."""
        if name not in self.letters:
            first = first or (name[0] if name[0].isalpha() else "u")
            choices = [first, *{"t": "tsuvw", "k": "ijklm", "a": "abcd", "b": "bcd"}.get(first, "uvwyz")]
            choices += [f"{first}_{serial}" for serial in range(1, len(self.letters) + 2)]
            self.letters[name] = next(it for it in choices if it not in self.letters.values())
            self.letters.setdefault(self.letters[name], self.letters[name])
        return self.letters[name]


def _is_zero_mass_convention(node: Node) -> bool:
    """Whether it is like "0 if p = 0, else p·log p", for an entry p of a vector."""
    test = node.args[0] if node.op == "if" else FALSE
    return test.op == "eq" and test.args[1] is ZERO and test.args[0].op == "var" and bool(test.args[0].args)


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
