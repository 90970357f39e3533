"""From atoms to an expression of the text language. Here it is decided how far each operator reaches."""

from dataclasses import replace

from verify.notation.latex_in import information
from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, split, term_from
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.looks import (
    is_derivative,
    is_letter_like,
    is_number,
    is_simple,
    looks_whole,
    without_plus,
)
from verify.notation.latex_in.names import lone_name, name_of, name_or_stem
from verify.notation.latex_in.scope import EULER, Scope
from verify.notation.latex_in.series import body_of_sum, check_reach_of_sums, written_sum
from verify.notation.latex_in.sums import mentions, range_of
from verify.notation.latex_in.survey import names_in
from verify.notation.latex_in.tokens import Token, Unreadable, two_readings
from verify.notation.latex_in.vocabulary import BRACKETED_FUNCTIONS, PREFIX_FUNCTIONS, RECIPROCALS
from verify.notation.latex_in.written import ATOM, PRODUCT, SUM, Written, call, negated, over, raised, times

_FENCES = {"|": "abs", "floor": "floor", "ceil": "ceil"}
_OLD_BRACKETS = {"[": "a floor", "{": "a fractional part"}
_BASES = {"2": "log2", "10": "log10", EULER: "log"}


def expression(atoms: Atoms, scope: Scope, place: Token) -> Written:
    """`place` is blamed if there is nothing to read."""
    if not atoms:
        raise Unreadable(place, "an expression is missing here")
    if has(atoms, "lattice"):
        return _extreme(atoms, scope)
    terms: list[Written] = []
    text, start = "", 0
    while start < len(atoms):
        sign = atoms[start] if atoms[start].kind in ("+", "-") else None
        if sign and sign.has_scripts:
            raise Unreadable(sign.place, "a sign takes no script")
        start += sign is not None
        factors = term_from(atoms, start)
        if not factors or (terms and not sign):
            raise _out_of_place(atoms[min(start, len(atoms) - 1)])
        start += len(factors)
        check_reach_of_sums(factors, atoms[start:], scope)
        is_negative = sign is not None and sign.kind == "-"
        term = _Product(factors, scope, is_alone=len(factors) == 1 and not is_negative).whole()
        if terms:
            text += f" {'-' if is_negative else '+'} {term.within(PRODUCT)}"
        else:
            term = negated(term) if is_negative else term
            text = term.text
        terms.append(term)
    return terms[0] if len(terms) == 1 else Written(text, SUM)


def _extreme(atoms: Atoms, scope: Scope) -> Written:
    """a ∧ b. Authors differ on how tightly it binds, so each side is one operand."""
    sides, signs = split(atoms, ("lattice",))
    are_operands = all(side and (len(side) == 1 or looks_whole(side)) and not has(side, "group") for side in sides)
    if not are_operands or any(sign.text != signs[0].text or sign.has_scripts for sign in signs):
        raise Unreadable(
            signs[0].place, rf"it is unclear how far this reaches; add brackets, or write \{signs[0].text}"
        )
    return call(signs[0].text, *(expression(side, scope, signs[0].place) for side in sides))


def _out_of_place(atom: Atom) -> Unreadable:
    if atom.kind in ("|", "||"):
        return Unreadable(atom.place, r"this bar has no partner; write \lvert and \rvert")
    return Unreadable(atom.place, f"{atom.place.text} is out of place")


class _Product:
    """Reads one term, from left to right."""

    def __init__(self, atoms: Atoms, scope: Scope, is_alone: bool) -> None:
        self.atoms, self.scope, self.is_alone = atoms, scope, is_alone
        self.place = 0

    def peek(self, ahead: int = 0) -> Atom | None:
        return self.atoms[self.place + ahead] if self.place + ahead < len(self.atoms) else None

    def at(self, *kinds: str, ahead: int = 0) -> bool:
        return (atom := self.peek(ahead)) is not None and atom.kind in kinds

    def advance(self) -> Atom:
        if (atom := self.peek()) is None:
            raise Unreadable(self.atoms[-1].place, f"an operand is missing after {self.atoms[-1].place.text}")
        self.place += 1
        return atom

    def read(self, atoms: Atoms, place: Token) -> Written:
        return expression(atoms, self.scope, place)

    def read_vector(self, atoms: Atoms, place: Token) -> Written:
        return expression(atoms, replace(self.scope, takes_vectors=True), place)

    def whole(self) -> Written:
        product = self.scientific() or self.factor()
        while (atom := self.peek()) is not None:
            if atom.kind in ("*", "/") and self.advance().has_scripts:
                raise Unreadable(atom.place, "a sign takes no script")
            if atom.kind == "/":
                product = self.quotient(product, atom)
            else:
                self.check_juxtaposition(atom)
                product = times(product, self.scientific() or self.factor())
        return product

    def quotient(self, top: Written, slash: Atom) -> Written:
        bottom = self.factor(is_enclosed=True)
        if (after := self.peek()) is not None and after.starts_operand:
            rest = self.factor()
            raise two_readings(slash.place, over(top, times(bottom, rest)).text, times(over(top, bottom), rest).text)
        return over(top, bottom)

    def check_juxtaposition(self, atom: Atom) -> None:
        before = self.atoms[self.place - 1]
        if before.kind == "number" and is_number([before], r"[\d.]+"):
            if atom.kind == "number" and atom.text != EULER:
                both = before.text + atom.text, f"{before.text}*{atom.text}"
                raise two_readings(atom.place, *both, r"write \cdot for a product")
            if atom.kind == "frac" and all(map(is_number, atom.parts)):
                fraction = "/".join(part[0].text for part in atom.parts)
                raise two_readings(atom.place, f"{before.text} + {fraction}", f"{before.text}*{fraction}", r"add \cdot")
        if before.kind == "name" and not before.has_scripts and self.is_numbering(atom):
            advice = rf"write {before.text}_{{{atom.text}}}, or \cdot for a product"
            raise two_readings(before.place, f"the name {before.text}{atom.text}", f"{before.text}*{atom.text}", advice)
        hypothesised = self.scope.survey.hypothesised
        if before.kind == atom.kind == "name" and lone_name(before.sup or ()) == "T" and "T" not in hypothesised:
            raise two_readings(before.place, "a power", "a transpose", r"write \cdot, or a \sum")
        is_delta = before.text == "Delta" and not before.has_scripts and "Delta" not in hypothesised
        if is_delta and atom.kind == "name" and not atom.spaced:
            raise two_readings(before.place, f"Delta*{atom.text}", "one name", rf"write \cdot, or \Delta_{atom.text}")

    @staticmethod
    def is_numbering(atom: Atom) -> bool:
        """Whether a number after a letter may be part of its name: that of x1^2 may, and that of n2^n may not."""
        is_base = any(it.kind == "name" for it in everything_in(atom.sup or ()))
        return atom.kind == "number" and atom.text.isdigit() and not (atom.spaced or is_base)

    def scientific(self) -> Written | None:
        r"""3 \cdot 10^{-12} is one number."""
        match self.atoms[self.place : self.place + 3]:
            case [significand, Atom(kind="*"), Atom(text="10", sup=[*power], sub=None, marks="", braced=False)]:
                is_whole = not self.at("!", "number", ahead=3)
                if is_number([significand], r"[\d.]+") and is_number(power, r"-?\d{1,4}") and is_whole:
                    self.place += 3
                    return Written(f"{significand.text}e{''.join(atom.text or atom.kind for atom in power)}")
        return None

    def factor(self, is_enclosed: bool = False) -> Written:
        """One operand, with its powers and factorials. An enclosed one is a divisor, or a function's argument."""
        if self.at("+", "-"):
            return negated(self.factor(is_enclosed)) if self.advance().kind == "-" else self.factor(is_enclosed)
        if self.at("sum"):
            return self.series(self.advance(), is_enclosed)
        value = self.function(self.advance()) if self.at("function") else self.operand()
        if self.at("!"):
            mark = self.advance()
            if self.at("!"):
                raise two_readings(mark.place, "a double factorial", f"factorial(factorial({value.text}))")
            value = self.with_power(call("factorial", value), mark)
        return value

    def with_power(self, base: Written, atom: Atom, *, is_named: bool = False) -> Written:
        """The subscript and marks of a named atom have been read as part of its name."""
        if not is_named and (atom.sub is not None or atom.marks):
            raise Unreadable(atom.place, "only a letter may take a subscript, a prime or a star")
        if atom.sup is None:
            return base
        exponent = self.read(atom.sup, atom.place)
        if len(atom.sup) == 1 and atom.sup[0].text == "(" and is_simple(atom.sup[0].parts[0]):
            advice = "drop the brackets, or write a subscript"
            raise two_readings(atom.place, raised(base, exponent).text, "a name with an upper index", advice)
        is_euler = atom.kind in ("name", "number") and base.text == EULER
        return call("exp", exponent) if is_euler else raised(base, exponent)

    def operand(self) -> Written:
        if self.peek() and (entry := self.scope.entry(self.atoms, self.place)):
            first, last = self.atoms[self.place], self.atoms[self.place + entry[1] - 1]
            self.place += entry[1]
            value = self.with_power(Written(entry[0]), first, is_named=True)
            return value if last is first else self.with_power(value, last)
        atom = self.advance()
        if atom.kind == "name":
            return self.named(atom)
        if atom.kind == "fence" and atom.text == "||":
            self.check_norm(atom)
            return self.with_power(information.norm(atom, self.read_vector), atom, is_named=not atom.marks)
        if atom.kind == "fence" and atom.text == "<":
            self.check_norm(atom)
            return self.with_power(information.inner_product(atom, self.read_vector), atom)
        if plain := without_plus(atom):
            return self.with_power(call("max", self.read(atom.parts[0], atom.place), Written("0")), plain)
        return self.with_power(self.nucleus(atom), atom)

    def check_norm(self, fence: Atom) -> None:
        survey = self.scope.survey
        known = {*survey.vectors, *survey.sizes, *survey.constants, *survey.alphabets, *self.scope.parameters}
        for term in split(fence.parts[0], ("+", "-", ","))[0]:
            if survey.vectors and (names := names_in(term)) and names.isdisjoint(known):
                raise Unreadable(fence.place, f"a norm or inner product takes vectors; declare vector({min(names)})")

    def nucleus(self, atom: Atom) -> Written:
        if atom.kind == "number":
            return Written(atom.text)
        if atom.kind == "infinity":
            return Written("inf")
        if atom.kind == "group":
            return self.group(atom)
        if atom.kind == "fence":
            if atom.text in _OLD_BRACKETS and is_simple(atom.parts[0]):
                raise two_readings(atom.place, "a bracket", _OLD_BRACKETS[atom.text], r"write ( ), or use \lfloor")
            return self.fence(atom)
        if not atom.parts:
            raise _out_of_place(atom)
        if is_derivative(atom) and "d" not in self.scope.survey.hypothesised:
            raise Unreadable(atom.place, "a derivative is outside the statement language")
        first, *others = (self.read(part, atom.place) for part in atom.parts)
        if atom.kind == "root":
            self.scope.survey.has_higher_root |= bool(others)
            return raised(first, over(Written("1"), others[0])) if others else call("sqrt", first)
        if atom.kind == "binom":
            return call("binomial", first, *others)
        if atom.sup is not None:
            raise two_readings(atom.place, "a power of the fraction", "a power of its numerator")
        return over(first, others[0])

    def group(self, atom: Atom) -> Written:
        """Braces group for the author, but the reader of the page does not see them."""
        inside = atom.parts[0]
        value = self.read(inside, atom.place)
        follows_operand = self.place > 1 and self.atoms[self.place - 2].ends_operand
        if follows_operand and inside[0].kind in ("+", "-"):
            raise two_readings(atom.place, "a sum", "a product", "put the sign before the braces, or add brackets")
        is_sum = len(term_from(inside, 0)) < len(inside)
        if (is_sum and not self.is_alone) or ((atom.sup is not None or self.at("!")) and not looks_whole(inside)):
            raise two_readings(atom.place, f"({value.text})", f"{value.text} without brackets, as it is printed")
        return value

    def fence(self, atom: Atom) -> Written:
        inside, survey = atom.parts[0], self.scope.survey
        name = lone_name(inside) or ""
        is_alphabet = name in survey.alphabets or (name.endswith("_cal") and not survey.alphabets)
        if atom.text == "|" and is_alphabet:
            survey.alphabets.add(name)
            if survey.vectors:
                return Written(self.scope.size())
        if atom.text == "|" and name.endswith("_cal"):
            raise Unreadable(atom.place, "the size of a set is known only for the one alphabet of the vectors")
        is_doubled = len(inside) == 1 and inside[0].place[2:] == (atom.place.line, atom.place.column + 1)
        if is_doubled and atom.text == inside[0].text == "|":
            raise two_readings(atom.place, "a norm", "abs(abs(x))", r"write \|x\|_2 or the like")
        if atom.text in ("(]", "[)"):
            raise Unreadable(atom.place, r"these brackets do not match, and an interval may only follow \in")
        value = self.read(inside, atom.place)
        return call(_FENCES[atom.text], value) if atom.text in _FENCES else value

    def named(self, atom: Atom) -> Written:
        """A letter: a variable, or with a bracket after it, a function or a factor."""
        scope, bracket, name = self.scope, self.peek(), name_or_stem(atom)
        if bracket is not None and bracket.is_bracket and name not in (*scope.parameters, *scope.counters):
            if name in scope.survey.functions:
                return self.own_function(atom, scope.spelt(name_of(atom)), bracket)
            if information.is_divergence(atom, bracket):
                return self.divergence(atom, bracket)
            if name in ("h", "H", "I") and self.is_notation(atom, bracket):
                if name == "h":
                    return self.applied(atom, call(name, *self.arguments(bracket)))
                return self.applied(atom, information.entropy_or_information(atom, bracket, scope, self.read_vector))
            if not self.is_factor(atom, bracket):
                advice = r"define it, or write a product with \cdot"
                raise Unreadable(atom.place, f"{name} is not a known function, and is nowhere else a factor; {advice}")
        return self.with_power(Written(scope.variable(atom)), atom, is_named=True)

    def own_function(self, head: Atom, name: str, bracket: Atom) -> Written:
        value = call(name, *self.arguments(bracket))
        if name in self.scope.survey.summing and any(mentions([bracket], it) for it in self.scope.free_indices):
            raise Unreadable(head.place, f"{name} may sum over the alphabet, so it takes an entry only under a sum")
        return self.applied(head, value)

    def is_notation(self, atom: Atom, bracket: Atom) -> bool:
        """Whether h(…), H(…) or I(…) is the function, where the letter may be a variable too."""
        if has(bracket.parts[0], ",", ";", "|", "mid"):
            return True
        if atom.text in self.scope.survey.factors and not bracket.spaced:
            raise two_readings(
                atom.place, f"the function {atom.text}(…)", f"{atom.text}*(…)", r"write \cdot, or rename"
            )
        is_bracketed_for_itself = has(bracket.parts[0], "+", "-", "sum")
        return not (bracket.spaced and (is_bracketed_for_itself or atom.text in self.scope.survey.factors))

    def is_factor(self, atom: Atom, bracket: Atom) -> bool:
        name, inside, survey = name_or_stem(atom), bracket.parts[0], self.scope.survey
        if has(inside, ",", ";", "||", "mid"):
            return False
        if name in survey.vectors and is_simple(inside):
            raise Unreadable(atom.place, f"one entry of the vector {name} cannot be singled out")
        if name in survey.factors | survey.constants:
            return True
        is_set_apart = bracket.spaced or name in ("e", "pi") or (atom.sup and not is_number(atom.sup, "-1"))
        return bool(is_set_apart) and (not is_simple(inside) or (name == "e" and atom.sup is not None))

    def arguments(self, bracket: Atom) -> list[Written]:
        return [self.read(run, bracket.place) for run in split(bracket.parts[0], (",", ";", "||"))[0]]

    def applied(self, head: Atom, value: Written) -> Written:
        """A function's value, with the power on its name or on its bracket, which is passed."""
        return self.with_power(self.power_of_function(head, value), self.advance())

    def power_of_function(self, head: Atom, value: Written) -> Written:
        if head.sup is not None and is_number(head.sup, "-1"):
            raise two_readings(
                head.place, f"1/{value.text}", "the inverse function", r"write \frac, or \arcsin or such"
            )
        return self.with_power(value, head, is_named=True)

    def divergence(self, head: Atom, bracket: Atom) -> Written:
        name = information.divergence_name(head, bracket, self.scope, self.read)
        if name == "KL" and (means := information.bernoulli_means(bracket)):
            return self.applied(head, call("kl", *(self.read(mean, bracket.place) for mean in means)))
        value = information.divergence(name, bracket, self.read_vector)
        return self.applied(replace(head, sup=None) if head.text == "chi" else head, value)

    def function(self, head: Atom) -> Written:
        name, bracket = head.text, self.peek()
        if head.marks or (head.sub is not None and name != "log"):
            raise Unreadable(head.place, f"{name} with a subscript or a prime is outside the statement language")
        if name in PREFIX_FUNCTIONS or name in RECIPROCALS:
            return self.prefix_function(head)
        if bracket is None or not bracket.is_bracket:
            raise Unreadable(head.place, f"{name} needs its arguments in brackets")
        if name in self.scope.survey.functions:
            return self.own_function(head, name, bracket)
        if name in BRACKETED_FUNCTIONS and name != "size":
            return self.applied(head, call(name, *self.arguments(bracket)))
        if name == "size":
            return self.applied(head, call(name, self.read_vector(bracket.parts[0], bracket.place)))
        if name in ("KL", "TV"):
            return self.divergence(head, bracket)
        if name == "renyi" and self.at("fence", ahead=1):
            order = self.read(self.advance().parts[0], bracket.place)
            distributions = self.atoms[self.place]
            return self.applied(head, information.divergence(f"renyi[{order.text}]", distributions, self.read_vector))
        raise Unreadable(head.place, f"{name}(…) is not a number")

    def prefix_function(self, head: Atom) -> Written:
        first = self.peek()
        if first is None or not first.starts_operand:
            raise Unreadable(head.place, f"{head.text} lacks an argument; put one that starts with a sign in brackets")
        if not first.is_bracket:
            return self.power_of_function(head, self.at_argument(head, self.bare_argument(head)))
        inside = first.parts[0]
        argument = self.fence(first)
        value, after = self.at_argument(head, argument), self.peek(1)
        if without_plus(first):
            raise two_readings(head.place, "the positive part of the argument", "that of the value")
        if not is_simple(inside) and (first.sup is not None or self.at("!", ahead=1)):
            whole = self.factor()
            outside = whole.text.replace(argument.within(ATOM), value.text, 1) if first.sup else f"{value.text}!"
            raise two_readings(head.place, self.at_argument(head, whole).text, outside)
        if after is not None and after.is_bracket and not after.spaced and has(inside, "+", "-"):
            self.advance()
            raise self.unclear_end(head, argument, "*")
        return self.applied(head, value)

    def at_argument(self, head: Atom, argument: Written) -> Written:
        if head.text in RECIPROCALS:
            if head.text == "cot":  # which has a value where tan has none
                return over(call("cos", argument), call("sin", argument))
            return over(Written("1"), call(RECIPROCALS[head.text], argument))
        if head.sub is None:
            return call(PREFIX_FUNCTIONS[head.text], argument)
        base = self.read(lay_out(head.sub), head.place)
        return call(_BASES[base.text], argument) if base.text in _BASES else call("log", argument, base)

    def bare_argument(self, head: Atom) -> Written:
        r"""One operand, or a monomial such as that of \ln 2x. It ends at \cdot, or at another function."""
        first = self.atoms[self.place]
        argument = self.factor(is_enclosed=True)
        is_monomial = (first.kind == "number" or is_letter_like(first)) and not first.braced
        while is_monomial and self.continues_monomial():
            argument = times(argument, self.factor())
        if self.at("/") and not self.at("function", ahead=1):
            self.advance()
            raise self.unclear_end(head, argument, "/")
        ends_here = self.at("function") or (self.at("sum") and first.kind != "sum")
        if (after := self.peek()) is not None and after.starts_operand and not ends_here:
            raise self.unclear_end(head, argument, "*")
        return argument

    def continues_monomial(self) -> bool:
        atom, after = self.peek(), self.peek(1)
        if atom is None or not is_letter_like(atom) or atom.spaced or self.atoms[self.place - 1].is_bracket:
            return False
        return not (after and after.is_bracket) and not (atom.text == "e" and atom.sup is not None)

    def unclear_end(self, head: Atom, argument: Written, sign: str) -> Unreadable:
        join, rest = over if sign == "/" else times, self.factor()
        inside, outside = self.at_argument(head, join(argument, rest)), join(self.at_argument(head, argument), rest)
        return two_readings(head.place, inside.text, outside.text)

    def series(self, sign: Atom, is_enclosed: bool) -> Written:
        rest = self.atoms[self.place :]
        span = range_of(sign, rest)
        body = body_of_sum(rest, span.index)
        self.place += len(body)
        last = [atom for atom in body if atom.kind != "!"][-1:]
        if is_enclosed and len(body) > 1 and not mentions(last, span.index):
            raise two_readings(sign.place, "a sum that takes in the last factor", "one that ends before it")
        return written_sum(sign, span, body, self.scope, expression)
