"""The rule `derivative`: a lemma for each node, that it has the kernel's slope under the kernel's condition."""

from collections.abc import Callable, Sequence

from verify.kernel.calculus import Slopes
from verify.kernel.connectives import chosen, opposite, throughout, when
from verify.kernel.syntax import (
    FALSE,
    ONE,
    TRUE,
    Node,
    Symbol,
    eq,
    fresh,
    function,
    in_range,
    lt,
    make,
    ne,
    negation,
    opened,
    range_of,
    var,
)
from verify.kernel.theorem import Theorem
from verify.notation.coq import connectives
from verify.notation.coq.script import Script, call, deep_parts, whole_number


def derivative(script: Script, step: Theorem, _: Sequence[str]) -> str:
    formula, at = step.arguments
    moving, body = opened(formula, at)
    rules = _Rules(script, moving)
    slope, smooth = rules.slopes.of(body)
    for part in deep_parts(body):
        if part.sort == "t" and not part.loose:
            rules.has_slope(part, _Conditions(script).learning(rules.slopes.of(part)[1], "H"))  # for its lemma
    shown = rules.has_slope(body, _Conditions(script).learning(smooth, "H"))
    result = call("derivative_rule", rules.curve(body), script.variable(moving), script.term(slope), shown)
    return call(f"(fun {script.binder(moving)} (H : {script.term(smooth)}) => {result})", script.term(at))


class _Conditions:
    """Formulas with their proofs. The kernel leaves the obvious out of its conditions, and here it is put back."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._proofs: dict[Node, Callable[[], str]] = {}

    def learning(self, formula: Node, proof: str) -> "_Conditions":
        larger = _Conditions(self._script)
        larger._proofs = dict(self._proofs)
        larger._learn(formula, lambda: proof)
        return larger

    def _learn(self, formula: Node, proof: Callable[[], str]) -> None:
        self._proofs[formula] = proof
        for index, part in enumerate(formula.args if formula.op == "and" else ()):
            self._learn(part, lambda index=index: connectives.part(self._script, formula.args, index, proof()))  # type: ignore[misc]

    def proof(self, formula: Node) -> str:
        if formula in self._proofs:
            return self._proofs[formula]()
        if FALSE in self._proofs:
            return call("False_ind", self._script.term(formula), self._proofs[FALSE]())
        if formula.op == "and":
            return connectives.both(self._script, formula.args, [self.proof(part) for part in formula.args])
        # What is left compares two numbers.
        return f"(ltac:(cbv -[IZR Rdiv]; lra) : {self._script.term(formula)})"

    def given(self, premise: Node, proof: str, conclusion: Node) -> "_Conditions":
        """With the conclusion of `when(premise, conclusion)`, from a proof of the premise."""
        if premise is FALSE or premise is conclusion:
            return self.learning(premise, proof)
        if conclusion is TRUE or premise is TRUE:
            return self
        rule = self.proof(when(premise, conclusion))
        is_negation = premise.op == "implies" and premise.args[1] is FALSE
        return self.learning(
            conclusion, call(proof, rule) if conclusion is FALSE and is_negation else call(rule, proof)
        )

    def given_not(self, premise: Node, disproof: str, conclusion: Node) -> "_Conditions":
        """The same for `when(opposite(premise), conclusion)`."""
        if premise is TRUE:
            disproof = call(disproof, "Logic.I")
        elif premise is not FALSE and opposite(premise) is not negation(premise):
            disproof = call("NNPP", self._script.term(opposite(premise)), disproof)
        return self.given(opposite(premise), disproof, conclusion)


class _Rules:
    def __init__(self, script: Script, moving: Symbol) -> None:
        self._script, self._moving, self._x = script, moving, script.variable(moving)
        self.slopes = Slopes(moving)

    def curve(self, node: Node) -> str:
        return f"(fun {self._script.binder(self._moving)} => {self._script.term(node)})"

    def _slope(self, node: Node) -> str:
        return self._script.term(self.slopes.of(node)[0])

    def has_slope(self, node: Node, known: _Conditions) -> str:
        if self._moving not in node.free:
            return call("slope_constant", self._script.term(node), self._x)
        if node.op == "var" and not node.args:
            return call("slope_variable", self._x)
        return self._by_lemma(node, self.slopes.of(node)[1], known)

    def _steady(self, formula: Node, known: _Conditions) -> str:
        if self._moving not in formula.free:
            return call("steady_constant", self._script.term(formula), self._x)
        return self._by_lemma(formula, self.slopes.steady(formula), known)

    def _by_lemma(self, node: Node, condition: Node, known: _Conditions) -> str:
        script = self._script

        def sentence(name: str) -> str:
            is_term = node.sort == "t"
            claim = (
                call("has_slope", self.curve(node), self._x, self._slope(node))
                if is_term
                else call("steady", self.curve(node), self._x)
            )
            prove = self._differentiated if is_term else self._steadied
            proof = (
                "(False_ind _ H)" if condition is FALSE else prove(node, _Conditions(script).learning(condition, "H"))
            )
            heading = f"{name}{script.binders(node.free)} (H : {script.term(condition)})"
            return f"Lemma {heading} : {claim}. Proof. exact {proof}. Qed."

        return call(
            script.once((self._moving, node), "d", sentence), *script.variables(node.free), known.proof(condition)
        )

    def _differentiated(self, node: Node, known: _Conditions) -> str:
        moving = [index for index, arg in enumerate(node.args) if self._moving in arg.free]
        match node.op:
            case "if":
                return self._choice(node, known)
            case "sum":
                return self._sum(node, known)
            case "add":
                return self._addition(node, known)
            case "mul":
                return self._product(node, moving, known)
        if len(moving) == 1:
            return self._chain(node, moving[0], known)
        left, right = node.args
        condition = {"div": ne(right, 0), "pow": lt(0, left)}.get(node.op, ne(left, right))
        terms = self.slopes.of(node)[0].args
        return call(
            f"slope_{node.op}",
            *(self.curve(left), self.curve(right), self._x, self._slope(left), self._slope(right)),
            *self._script.terms(terms),
            *(self.has_slope(left, known), self.has_slope(right, known), known.proof(condition)),
            *map(self._simplified, node.args, terms),
        )

    def _simplified(self, inner: Node, term: Node) -> str:
        """That outer × inner's slope = term, in which a factor 1 is left out."""
        slope = self.slopes.of(inner)[0]
        rule = "Rmult_1_r" if slope is ONE else "Rmult_1_l" if slope is term else "@eq_refl R"
        return call(rule, self._script.term(term))

    def _chain(self, node: Node, index: int, known: _Conditions) -> str:
        script, inner, parameter = self._script, node.args[index], fresh(node)
        section = function(
            parameter, Node(node.op, (*node.args[:index], parameter, *node.args[index + 1 :]), node.data)
        )
        slope = self.slopes.of(node)[0]
        outer = slope if self.slopes.of(inner)[0] is ONE else slope.args[0]
        return call(
            "chain",
            *(
                script.term(section),
                self.curve(inner),
                self._x,
                script.term(outer),
                self._slope(inner),
                script.term(slope),
            ),
            *(self.has_slope(inner, known), self._partial(node, index, section, known), self._simplified(inner, slope)),
        )

    def _partial(self, node: Node, index: int, section: Node, known: _Conditions) -> str:
        script, x, last = self._script, node.args[0], node.args[-1]
        if node.op in ("var", "slope"):
            condition = make("differentiable", section, node.args[index])
            return call("slope_is_limit", *script.terms(condition.args), known.proof(condition))
        if node.op == "pow" and last.op == "number" and last.data.q == 1:
            if last.data > 0:
                return call("partial_natural_power", script.term(x), whole_number(int(last.data), "positive"))
            return call("partial_whole_power", script.term(x), whole_number(int(last.data)), known.proof(ne(x, 0)))
        conditions = dict.fromkeys(("pow", "log", "lambertw"), lt(0, x)) | dict.fromkeys(("div", "abs"), ne(last, 0))
        conditions |= dict.fromkeys(("min", "max"), ne(x, last))
        proofs = [known.proof(conditions[node.op])] if node.op in conditions else []
        return call(f"partial_{node.op}_{index}", *script.terms(node.args), *proofs)

    def _addition(self, node: Node, known: _Conditions) -> str:
        """One term after another. Coq finds the partial sums, which would be long to write out."""
        proof = ""
        for count, term in enumerate(node.args):
            if self._moving not in term.free:
                proof = proof and call("slope_add_left _", self._script.term(term), self._x, "_", proof)
            elif proof:
                last = self.curve(term), self._x, "_", self._slope(term)
                proof = call("slope_add _", *last, proof, self.has_slope(term, known))
            elif count:
                before = self._script.term(make("add", *node.args[:count]) if count > 1 else node.args[0])
                last = self.curve(term), self._x, self._slope(term), self.has_slope(term, known)
                proof = call("slope_add_right", before, *last)
            else:
                proof = self.has_slope(term, known)
        return proof

    def _product(self, node: Node, moving: Sequence[int], known: _Conditions) -> str:
        script, slope = self._script, self.slopes.of(node)[0]
        factors, terms = [node.args[index] for index in moving], slope.args if len(moving) > 1 else [slope]
        statement = _product_rule(len(node.args), moving)
        return call(
            script.once(statement, "product", lambda name: f"Lemma {name} {statement}. Proof. product_rule. Qed."),
            *(self.curve(arg) if arg in factors else script.term(arg) for arg in node.args),
            *(self._x, *map(self._slope, factors), *script.terms(terms)),
            *(self.has_slope(factor, known) for factor in factors),
            *map(self._simplified, factors, terms),
        )

    def _choice(self, node: Node, known: _Conditions) -> str:
        script, (test, then, otherwise), name = self._script, node.args, self._script.new_name("H")
        (then_slope, then_smooth), (other_slope, other_smooth) = self.slopes.of(then), self.slopes.of(otherwise)
        slope, holding, failing = chosen(test, then_slope, other_slope), known, known
        if test in (TRUE, FALSE) or then_smooth is not other_smooth:
            holding, failing = known.given(test, name, then_smooth), known.given_not(test, name, other_smooth)

        def branch(case: Node, value: Node, conditions: _Conditions, rule: str) -> str:
            proof = self.has_slope(value, conditions)
            if case in (FALSE, negation(TRUE)):
                proof = call("False_ind _", conditions.proof(FALSE))
            elif slope is not self.slopes.of(value)[0]:
                settled = call(rule, *script.terms(slope.args), name)
                slopes = self._slope(value), script.term(slope)
                proof = call("slope_as", self.curve(value), self._x, *slopes, proof, call("eq_sym", settled))
            return f"(fun {name} : {script.term(case)} => {proof})"

        return call(
            "slope_if",
            *(*map(self.curve, node.args), self._x, script.term(slope), self._steady(test, known)),
            *(branch(test, then, holding, "if_true"), branch(negation(test), otherwise, failing, "if_false")),
        )

    def _sum(self, node: Node, known: _Conditions) -> str:
        low, high, summand = node.args
        index, body = opened(summand, node)
        slope, smooth = self.slopes.of(body)
        each = self._for_each(index, low, high, smooth, known, lambda conditions: self.has_slope(body, conditions))
        slopes = self._script.term(function(var(index[0]), slope))
        return call("slope_sum", *self._script.terms([low, high]), self.curve(summand), self._x, slopes, each)

    def _for_each(
        self,
        index: Symbol,
        low: Node,
        high: Node,
        condition: Node,
        known: _Conditions,
        prove: Callable[[_Conditions], str],
    ) -> str:
        script, k, name = self._script, var(index[0]), self._script.new_name("H")
        if condition is not TRUE:
            known = known.learning(
                condition, call(known.proof(throughout(k, low, high, condition)), script.term(k), name)
            )
        return f"(fun {script.binder(index)} ({name} : {script.term(in_range(k, low, high))}) => {prove(known)})"

    def _steadied(self, formula: Node, known: _Conditions) -> str:
        script, args = self._script, formula.args
        if formula.op in ("le", "lt", "eq"):
            proofs = *(self.has_slope(side, known) for side in args), known.proof(negation(eq(*args)))
            return call(f"steady_{formula.op}", *map(self.curve, args), self._x, *map(self._slope, args), *proofs)
        if ends := range_of(formula):
            index, guarded = opened(formula)
            body = guarded.args[1]
            each = self._for_each(index, *ends, self.slopes.steady(body), known, lambda it: self._steady(body, it))
            family = f"(fun {script.binder(self._moving)} {script.binder(index)} => {script.term(body)})"
            return call("steady_forall", *script.terms(ends), family, self._x, each)
        if len(args) == 1:
            return self._steady(args[0], known)
        first, rest, name = args[0], Node("or" if formula.op == "or" else "and", args[1:]), script.new_name("H")
        case, given = (negation(first), known.given_not) if formula.op == "or" else (first, known.given)
        later = (
            f"(fun {name} : {script.term(case)} => {self._steady(rest, given(first, name, self.slopes.steady(rest)))})"
        )
        return call(
            f"steady_{formula.op}", self.curve(first), self.curve(rest), self._x, self._steady(first, known), later
        )


def _product_rule(count: int, moving: Sequence[int]) -> str:
    """The statement for so many factors, of which those at these places are functions."""

    def product(at: str, left_out: int = -1) -> str:
        return " * ".join(f"f{i} {at}" if i in moving else f"f{i}" for i in range(count) if i != left_out)

    factors = " ".join(f"(f{i} : {'R -> R' if i in moving else 'R'})" for i in range(count))
    numbers = " ".join(["x", *(f"{letter}{i}" for letter in "as" for i in moving)])
    premises = [f"has_slope f{i} x a{i}" for i in moving] + [f"{product('x', i)} * a{i} = s{i}" for i in moving]
    conclusion = f"has_slope (fun t => {product('t')}) x ({' + '.join(f's{i}' for i in moving)})"
    return f"{factors} ({numbers} : R) : {' -> '.join([*premises, conclusion])}"
