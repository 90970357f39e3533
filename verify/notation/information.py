"""Reading what is said of random variables: H(X,Y|Z), I(X;Y|Z), independent(X,Y) and X -> Y -> Z."""

from collections.abc import Collection

from verify.kernel.syntax import Node, symbol
from verify.notation import definitions
from verify.notation.cursor import Cursor
from verify.notation.definitions import NOTHING, group, groups, union
from verify.notation.tokens import name_parts
from verify.notation.vocabulary import Scope


class RandomVariables:
    """Each method starts after the opening bracket, and stops before the closing one."""

    def __init__(self, cursor: Cursor, scope: Scope, parameters: Collection[str]) -> None:
        self.cursor, self.scope, self.parameters = cursor, scope, parameters

    def entropy(self) -> Node:
        variables, given = self._list(), self._given()
        if self.cursor.peek().kind not in (")", "end"):
            raise self.cursor.error(_ONLY_NAMES)
        return (
            definitions.joint_entropy(variables)
            if given is NOTHING
            else definitions.conditional_entropy(variables, given)
        )

    def information(self) -> Node:
        parts = self.cursor.separated(self._list, ";")
        if len(parts) < 2:
            raise self.cursor.error("an information needs a semicolon, as in I(X;Y); write a product with *")
        return definitions.information(groups(*parts), self._given())

    def independence(self) -> Node:
        has_semicolon = any(token.kind == ";" for token in self.cursor.level())
        parts = self.cursor.separated(self._list, ";") if has_semicolon else self.cursor.separated(self._item)
        if len(parts) < 2:
            raise self.cursor.error("independence takes two or more variables, as in independent(X,Y)")
        return definitions.independent(groups(*parts), self._given())

    def at_chain(self) -> bool:
        """Whether a Markov chain starts here."""
        depth, ahead = 0, 0
        while (token := self.cursor.peek(ahead)).kind in ("name", ",", "(", ")") and token.text not in ("and", "or"):
            depth, ahead = depth + (token.kind == "(") - (token.kind == ")"), ahead + 1
            if depth < 0:
                return False
        return token.kind == "->" and depth == 0

    def chain(self) -> Node:
        start, links = self.cursor.peek(), self.cursor.separated(lambda: self.cursor.separated(self._item), "->")
        if len(links) < 3:
            raise self.cursor.error("a Markov chain has three or more links, as in X -> Y -> Z", start)
        if any(len(link) > 1 for link in links[2:-2]):
            raise self.cursor.error("this could be one chain or two; bracket a link, as in (Y,Z), or use and", start)
        return definitions.markov_chain(groups(*(union(*link) for link in links)))

    def _given(self) -> Node:
        return self._list() if self.cursor.accept("|") else NOTHING

    def _list(self) -> Node:
        return union(*self.cursor.separated(self._item))

    def _item(self) -> Node:
        if self.cursor.accept("("):
            with self.cursor.nested():
                inner = self._list()
            self.cursor.close(")")
            return inner
        token = self.cursor.expect("name", _ONLY_NAMES)
        if kind := self.scope.declared.get(token.text) or ("definition" if token.text in self.scope.defined else ""):
            raise self.cursor.error(f"{token.text} is a {kind}, and so cannot be a random variable", token)
        if any(part in self.parameters for part in (token.text, *name_parts(token.text)[1:])):
            raise self.cursor.error("a random variable cannot be, or vary with, a definition's parameter", token)
        self.scope.random_variables[token.text] = None
        return group(symbol(token.text, 1))


_ONLY_NAMES = 'expected random variables, as in H(X,Y|Z); the binary entropy is h(p), and H(p) needs "distribution(p)"'
