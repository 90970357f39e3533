"""Reading an expression into a written tree, by recursive descent. Nothing is ever executed."""

import itertools
import math
import re
from collections.abc import Mapping

from verify.errors import InputError, Undecided
from verify.kernel.syntax import ONE, Node, function, make, number, substituted, subtrees, symbol, total, var
from verify.notation import definitions
from verify.notation.cursor import Cursor
from verify.notation.definitions import SIZE, in_bits, is_genuine, named, strict_in, symbol_name
from verify.notation.information import RandomVariables
from verify.notation.literals import decimal, quoted
from verify.notation.shapes import joined
from verify.notation.tokens import Token, name_parts
from verify.notation.vocabulary import CONSTANTS, ENTRY, FUNCTION_NAMES, FUNCTIONS, NEVER_VARIABLES, Scope

MAX_EXPANSIONS = 2_000

_OTHER_NAMES = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "binom": "binomial", "lg": "log2 or log10"}


class ExpressionReader:
    def __init__(self, text: str, scope: Scope, parameters: Mapping[str, Node] | None = None) -> None:
        self.cursor, self.scope = Cursor(text), scope
        self.parameters = parameters or {}  # of the definition that is being read
        self.random = RandomVariables(self.cursor, scope, self.parameters)
        self._vectors_used: set[str] = set()
        self._bar_then_factor = self._bar_closed = False

    def sum(self) -> Node:
        parts = [self.product()]
        while sign := self.cursor.accept("+", "-"):
            parts.append(-self.product() if sign.kind == "-" else self.product())
        return parts[0] if len(parts) == 1 else joined("add", parts)

    def product(self) -> Node:
        cursor = self.cursor
        if sign := cursor.accept("+", "-"):
            with cursor.nested():
                return -self.product() if sign.kind == "-" else self.product()
        start = cursor.place
        factors, divided = [self.power()], False
        while True:
            if cursor.accept("*"):
                start, divided = cursor.place, False
                factors.append(self.power())
            elif cursor.accept("/"):
                factors, divided = [_quotient(joined("mul", factors), self.power())], True
            elif self._at_factor():
                self._check_juxtaposition(cursor.tokens[start : cursor.place], divided)
                start = cursor.place
                factors.append(self.power())
            else:
                return factors[0] if len(factors) == 1 else joined("mul", factors)

    def _at_factor(self) -> bool:
        token = self.cursor.peek()
        if token.kind == "|":
            return not self.cursor.bar_closes
        return token.kind in ("number", "(", "∑") or (token.kind == "name" and token.text not in ("and", "or"))

    def _check_juxtaposition(self, before: list[Token], divided: bool) -> None:
        """Refuse a product with no sign wherever a reader might take it for something else."""
        error, after = self.cursor.error, self.cursor.peek()
        before = list(itertools.dropwhile(lambda token: token.kind in ("+", "-"), before))
        first, is_power = before[0], len(before) > 1 and before[1].kind == "^"
        if after.kind == "number" or (before[-1].kind == "number" and after.text.startswith("_")):
            raise error("an operator is missing; write a product with *, as in r*2")
        if divided:
            raise error("this is ambiguous: write (1/2)*x or 1/(2*x)")
        if len(first.text) > 1:
            is_function = first.text in (*FUNCTION_NAMES, *_OTHER_NAMES) and (len(before) == 1 or is_power)
        else:
            is_function = first.text in FUNCTION_NAMES and is_power and after.kind == "("
        if is_function:
            raise error(f"write {first.text}(x), or {first.text}(x)^2 for its square", first)
        if first.kind == "name" and len(before) == 1 and after.kind == "name" and not self._at_series():
            raise error("an operator is missing; write a product with *, as in x*y, or a function with brackets")
        has_constant_base = first.kind == "number" or first.text in ("e", "E")
        if is_power and has_constant_base and before[-1].kind == "number" and after.kind == "name":
            raise error("this is ambiguous: write e^(2*x) or e^2*x")
        if after.kind == "|" and (
            self._bar_then_factor or (self._bar_closed and self.cursor.peek(1).kind in ("+", "-"))
        ):
            raise error("these bars pair up in two ways; write abs(x), or a product with *")
        self._bar_then_factor |= after.kind != "|" and any(token.kind == "|" for token in (first, before[-1]))

    def power(self) -> Node:
        cursor = self.cursor
        if sign := cursor.accept("+", "-"):
            with cursor.nested():
                return -self.power() if sign.kind == "-" else self.power()
        is_euler = cursor.peek().text in self.scope.euler - set(self.parameters) and cursor.peek(1).kind == "^"
        base = self.atom()
        if cursor.accept("!"):
            if cursor.peek().kind == "!":
                raise cursor.error("a double factorial is not known; write (n!)! for the factorial of n!")
            base = definitions.factorial(base)
        if not cursor.accept("^"):
            return base
        with cursor.nested():
            exponent = self.power()
        return definitions.exp(exponent) if is_euler else base**exponent

    def atom(self) -> Node:
        cursor = self.cursor
        if self._at_series():
            token = cursor.advance()
            with cursor.nested():
                return self._over_alphabet(self.product(), token)
        token = cursor.advance()
        match token.kind:
            case "number":
                try:
                    return number(decimal(token.text.lower(), token.text))
                except InputError as error:
                    raise cursor.error(str(error), token) from None
            case "(":
                with cursor.nested(bar_closes=False):
                    inner = self.sum()
                cursor.close(")")
                return inner
            case "|":
                with cursor.nested(bar_closes=True):
                    inner = self.sum()
                cursor.close("|")
                self._bar_closed = True
                return make("abs", inner)
            case "name":
                return self._name(token)
            case "end" if len(cursor.tokens) == 1:
                raise cursor.error("it is empty", token)
            case "[":
                raise cursor.error("'[' is not allowed here; use round brackets", token)
        raise cursor.error("an operator is out of place: a number, a name or a bracket should come here", token)

    def _at_series(self) -> bool:
        token = self.cursor.peek()
        return token.kind == "∑" or (token.text == "Σ" and bool(self.scope.vectors) and "Σ" not in self.scope.declared)

    def _name(self, token: Token) -> Node:
        cursor, scope, name = self.cursor, self.scope, token.text
        following = cursor.peek().kind
        if following == "generator" or (name, following) == ("renyi", "["):
            return self._divergence(token)
        is_function = name in FUNCTION_NAMES or scope.declared.get(name) in ("generator", "convex")
        if name in scope.defined and name not in self.parameters:
            if not scope.defined[name].parameters:
                return self._expanded(token, [])
            is_function = True
        if following == "(" and is_function and not scope.is_vector(name):
            cursor.advance()
            with cursor.nested(bar_closes=False):
                value = self.call(token)
            cursor.close(")")
            return value
        if following == "(" and name not in scope.bare and not scope.is_constant(name):
            raise self._unknown_function(token)
        if name in self.parameters:
            return self._at_index(self.parameters[name])
        if scope.is_vector(name):
            return self._entry(token)
        if name in NEVER_VARIABLES or name in scope.declared or name in scope.defined:
            raise cursor.error(f"{name} needs an argument in brackets", token)
        if name.startswith("Σ") and scope.vectors:
            raise cursor.error("write a sum over the alphabet as sum(…)", token)
        if scope.is_constant(name):
            return definitions.exp(1) if name in scope.euler else CONSTANTS[name]
        self._check_subscripts(token)
        return var(name)

    def _check_subscripts(self, token: Token) -> None:
        """A subscript is only part of a name, so p_1 would have nothing to do with the vector p."""
        stem, *subscripts = name_parts(token.text)
        if self.scope.is_vector(stem) and any(len(it) == 1 or it.isdigit() for it in subscripts):
            advice = f"in sum(…), {stem} alone is the entry, and one entry cannot be singled out"
            raise self.cursor.error(f"{token.text} would be a number of its own; {advice}", token)
        if varying := [it for it in subscripts if it in self.parameters]:
            raise self.cursor.error(_fixed_name(token.text, varying[0]), token)

    def _unknown_function(self, token: Token) -> InputError:
        name = token.text
        spelling = _OTHER_NAMES.get(name) or next(
            (it for it in sorted(FUNCTION_NAMES) if it.lower() == name.lower()), None
        )
        spelling = "D[kl] or KL" if name == "D" else spelling
        advice = f"did you mean {spelling}? " if spelling else ""
        return self.cursor.error(
            f"{quoted(name)} is not a function; {advice}write a product with *, or define it", token
        )

    def _entry(self, token: Token) -> Node:
        if self.cursor.peek().kind == "(" and self.cursor.peek(2).kind == ")":
            raise self.cursor.error(f"write {token.text}*x for a product; in sum(…), {token.text} alone is the entry")
        self._vectors_used.add(token.text)
        return self._at_index(var(token.text, ENTRY))

    def _at_index(self, entry: Node) -> Node:
        """The entry, at the index in square brackets if one follows."""
        if not _is_entry(entry) or not self.cursor.accept("["):
            return entry
        name = self.cursor.expect("name", ENTRY_ADVICE)
        index = self.parameters.get(name.text, var(name.text))
        if index.op != "var" or index.args:
            raise self.cursor.error(ENTRY_ADVICE, name)
        self.cursor.close("]")
        return substituted(entry, {(ENTRY.data, 0): index})

    def _names_a_vector(self, name: str) -> bool:
        return _is_entry(self.parameters[name]) if name in self.parameters else self.scope.is_vector(name)

    def call(self, token: Token) -> Node:
        """A function's value, from after its opening bracket to before its closing one."""
        cursor, scope, name = self.cursor, self.scope, token.text
        if name in scope.defined or name in scope.declared:
            return self._own_function(token)
        if name in ("H", "h", "I") and name in scope.bare:
            scope.notes[f"{name}(…) is read as the function {name}; write {name}*(…) for a product"] = None
        match name:
            case "sum":
                return self._series(token)
            case "size":
                if not scope.is_vector(cursor.peek().text):
                    raise cursor.error('size takes a vector, declared as in "distribution(p)" or "vector(x)"')
                return definitions.size(symbol(cursor.advance().text, 1))
            case "KL" | "TV":
                p, q = self._two_vectors()
                if name == "TV":
                    return self._of_distributions(definitions.total_variation(p, q), p, q)
                return self._in_unit(self._of_distributions(definitions.kl_divergence(p, q), p, q))
            case "H" if any(it.kind == "name" and self._names_a_vector(it.text) for it in cursor.level()):
                p = self._vector()
                if cursor.peek().kind in (",", "|"):
                    raise cursor.error("H takes one distribution, or else random variables")
                return self._in_unit(self._of_distributions(definitions.entropy(p), p))
            case "H" | "I":
                return self._in_unit(self.random.entropy() if name == "H" else self.random.information())
        value = self._elementary(token, self._pair() if name == "kl" else cursor.separated(self.sum))
        return self._in_unit(value) if name in ("kl", "h") else value

    def _elementary(self, token: Token, arguments: list[Node]) -> Node:
        name = token.text
        if name in ("min", "max"):
            if len(arguments) < 2:
                raise self.cursor.error(f"{name} takes two or more arguments", token)
            return joined(name, arguments)
        counts = [("one", "two")[count - 1] for known, count in FUNCTIONS if known == name]
        if not counts:
            raise self.cursor.error(f"{name}(…) is a hypothesis of its own, and no number", token)
        if (name, len(arguments)) not in FUNCTIONS:
            raise self.cursor.error(f"{name} takes {' or '.join(counts)} argument{'s' * (counts != ['one'])}", token)
        return FUNCTIONS[name, len(arguments)](*arguments)

    def _own_function(self, token: Token) -> Node:
        name, arguments = token.text, self.cursor.separated(self.sum)
        definition = self.scope.defined.get(name)
        if len(arguments) != (count := len(definition.parameters) if definition else 1):
            raise self.cursor.error(f"{name} takes {count} argument{'s' * (count > 1)}", token)
        if definition is None:
            is_generator = self.scope.declared[name] == "generator"
            return definitions.generator_at(symbol(name, 1), *arguments) if is_generator else var(name, *arguments)
        return self._expanded(token, arguments)

    def _expanded(self, token: Token, arguments: list[Node]) -> Node:
        """A definition is read anew at each use, so that its sums run over the vectors that it is given."""
        scope, key = self.scope, (token.text, tuple(arguments))
        if key not in scope.expansions:
            if token.text in scope.expanding:
                raise self.cursor.error(f"{token.text} is defined in terms of itself", token)
            if len(scope.expansions) >= MAX_EXPANSIONS:
                raise self.cursor.error(f"definitions may be used at most {MAX_EXPANSIONS:,} times in all", token)
            scope.expanding.add(token.text)
            scope.expansions[key] = self._body(token.text, arguments)
            scope.expanding.remove(token.text)
        body, borrowed = scope.expansions[key], scope.borrowed[token.text]
        if hidden := sorted(borrowed & self.parameters.keys()):
            cause = f"{token.text} uses {hidden[0]}, which could be this definition's parameter or the statement's"
            raise self.cursor.error(f"{cause}; make it a parameter of {token.text}, or rename one", token)
        self._vectors_used.update(filter(scope.is_vector, borrowed))
        used = set(subtrees(body))
        if not _is_entry(body):
            arguments = [function(ENTRY, it) if _is_entry(it) else it for it in arguments]
        return named(token.text, strict_in(body, *(it for it in arguments if it not in used)), *arguments)

    def _body(self, defined: str, arguments: list[Node]) -> Node:
        definition = self.scope.defined[defined]
        # The arguments' variables go under other names, so that no sum in the body takes one for its index.
        names = {name for it in arguments for name, arity in it.free if not arity and "#" not in name}
        aliases = {name: f"{name}#{len(self.scope.expanding)}" for name in names}
        hidden = (substituted(it, {(name, 0): var(alias) for name, alias in aliases.items()}) for it in arguments)
        reader = ExpressionReader(definition.text, self.scope, dict(zip(definition.parameters, hidden, strict=True)))
        reader.cursor.place, reader.cursor.depth = definition.start, self.cursor.depth
        with reader.cursor.nested():
            body = reader.sum()
        reader.cursor.close("end")
        self.scope.borrowed[defined] = reader._vectors_used | {name for name, arity in body.free if not arity}
        return substituted(body, {(alias, 0): var(name) for name, alias in aliases.items()})

    def _series(self, token: Token) -> Node:
        cursor = self.cursor
        body = self.sum()
        if not cursor.accept(","):
            return self._over_alphabet(body, token)
        usage = "write sum(BODY, k, LOW, HIGH), or sum(BODY) over the alphabet"
        name = cursor.expect("name", usage)
        if self.scope.is_constant(name.text) or name.text in (
            *self.scope.declared,
            *self.scope.defined,
            *self.parameters,
        ):
            raise cursor.error(f"{name.text} has another meaning here; give the index a name of its own", name)
        cursor.expect(",", usage)
        low = self.sum()
        cursor.expect(",", usage)
        high, index = self.sum(), var(name.text)
        if (name.text, 0) in low.free | high.free:
            raise cursor.error(f"{name.text} is both the index and in a limit; give the index a name of its own", name)
        self._check_index(name, body)
        if low is ONE and is_genuine(high, "size"):
            return total(index, ONE, SIZE, body)
        if index in self.indices_of_entries(body):
            raise cursor.error(ENTRY_ADVICE, name)
        return total(index, low, high, body)

    def _check_index(self, index: Token, body: Node) -> None:
        """Refuse a summand that looks as if it varied with the index, and does not."""
        for name, arity in sorted(body.free):
            if index.text in name_parts(name)[1:] and "#" not in name:
                raise self.cursor.error(_fixed_name(name, index.text), index)
            if name == index.text and arity:
                raise self.cursor.error(f"{name} is both the index and a random variable", index)
        if _is_entry(body) and (index.text, 0) not in body.free:
            advice = f"write an entry as p[{index.text}], or sum(BODY) over the alphabet"
            raise self.cursor.error(f"no vector here varies with {index.text}; {advice}", index)

    def indices_of_entries(self, node: Node) -> set[Node]:
        """Each free k of a p[k]."""
        entries = (it for it in subtrees(node) if it.op == "var" and it.args and self.scope.is_vector(it.data))
        return {it.args[0] for it in entries if it.args[0].op == "var"} - {ENTRY}

    def _over_alphabet(self, body: Node, token: Token) -> Node:
        if not self.scope.vectors:
            advice = 'declare "vector(x)" or "distribution(p)", or write sum(BODY, k, LOW, HIGH)'
            raise self.cursor.error(f"there is no alphabet to sum over; {advice}", token)
        return total(ENTRY, ONE, SIZE, body)

    def _divergence(self, token: Token) -> Node:
        cursor, scope = self.cursor, self.scope
        bracket = cursor.advance()
        if token.text == "renyi":
            with cursor.nested(bar_closes=False):
                order = self.sum()
            cursor.close("]")
        cursor.expect("(", f"write {token.text}[…](p||q)")
        p, q = self._two_vectors()
        cursor.close(")")
        if token.text == "renyi":
            return self._in_unit(self._of_distributions(definitions.renyi(order, p, q), p, q))
        if scope.declared.get(bracket.text) == "generator":
            return self._of_distributions(definitions.symbolic_divergence(symbol(bracket.text, 1), p, q), p, q)
        for name in re.findall(r"[^\W\d]\w*\b(?!:)", bracket.text):
            if name in scope.defined or name in self.parameters:
                raise cursor.error(f"your {name} does not reach into D[…]; write the generator out, in r", bracket)
        if len(bracket.text) == 1 or bracket.text in scope.declared or scope.generators is None:
            raise cursor.error(f'{quoted(bracket.text)} is no generator; declare one as in "generator(f)"', bracket)
        try:
            trees = scope.generators(bracket.text)
        except (InputError, Undecided) as error:
            raise type(error)(str(cursor.error(str(error), bracket))) from None
        return self._of_distributions(definitions.divergence(*trees, p, q), p, q)

    def _pair(self) -> list[Node]:
        with self.cursor.nested(bar_closes=True):
            first = self.sum()
        if not self.cursor.accept(",", "‖"):
            for _ in range(2):
                self.cursor.expect("|", "a divergence takes two arguments, as in (p||q)")
        with self.cursor.nested(bar_closes=False):
            return [first, self.sum()]

    def _two_vectors(self) -> tuple[Node, Node]:
        start = self.cursor.peek()
        p, q = self._pair()
        return self._as_vector(p, start), self._as_vector(q, start)

    def _vector(self) -> Node:
        start = self.cursor.peek()
        with self.cursor.nested(bar_closes=True):
            return self._as_vector(self.sum(), start)

    def _as_vector(self, entry: Node, start: Token) -> Node:
        if not self.scope.vectors or not (_is_entry(entry) or SIZE in subtrees(entry)):
            advice = 'declare them as in "distribution(p,q)", or use kl(p,q) for two numbers'
            raise self.cursor.error(f"the arguments must be distributions; {advice}", start)
        return function(ENTRY, entry)

    def _of_distributions(self, quantity: Node, *arguments: Node) -> Node:
        doubtful = [it for it in arguments if self.scope.declared.get(symbol_name(it) or "") != "distribution"]
        return definitions.of_distributions(quantity, *doubtful) if doubtful else quantity

    def _in_unit(self, nats: Node) -> Node:
        return in_bits(nats) if self.scope.bits else nats


ENTRY_ADVICE = "an entry p[i] needs an index that runs over the alphabet, as in sum(p[i], i, 1, size(p))"


def _is_entry(node: Node) -> bool:
    return (ENTRY.data, 0) in node.free


def _fixed_name(name: str, subscript: str) -> str:
    return f"{name} is one name, and would not vary with {subscript}; declare a vector, or define a function"


def _quotient(top: Node, bottom: Node) -> Node:
    """A fraction in lowest terms is one number, as it is when printed."""
    are_whole = top.op == bottom.op == "number" and top.data.q == bottom.data.q == 1
    if are_whole and bottom.data > 1 and math.gcd(int(top.data.p), int(bottom.data.p)) == 1:
        return number(top.data / bottom.data)
    return top / bottom
