"""Reading relations, chains and declarations, and `and` and `or` between them."""

import itertools

from verify.kernel.syntax import ONE, Node, for_each, integer, make, symbol
from verify.notation import definitions
from verify.notation.definitions import SIZE
from verify.notation.expressions import ENTRY_ADVICE, ExpressionReader
from verify.notation.shapes import DIRECTIONS, joined, operands
from verify.notation.tokens import EVERY_ENTRY, Token
from verify.notation.vocabulary import ENTRY, PREDICATES

_RELATIONS = {"==": "eq", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}
_NEEDS_RELATION = "a statement compares expressions with ==, <=, <, >= or >"


class FormulaReader(ExpressionReader):
    def whole(self) -> Node:
        """The whole text. What is said of a vector is said of every entry."""
        formula = self._alternatives()
        self.cursor.close("end")
        if self.indices_of_entries(formula):
            raise self.cursor.error(ENTRY_ADVICE, self.cursor.tokens[0])
        return joined("and", map(_for_every_entry, operands("and", [formula])))

    def _alternatives(self) -> Node:
        parts = [self._conjunction()]
        while self.cursor.accept_word("or"):
            parts.append(self._conjunction())
        formula = joined("or", parts)
        return _for_every_entry(formula) if self.cursor.accept(EVERY_ENTRY) else formula

    def _conjunction(self) -> Node:
        parts = [self._clause()]
        while self.cursor.accept_word("and") or self._comma_between_clauses():
            parts.append(self._clause())
        return joined("and", parts)

    def _comma_between_clauses(self) -> bool:
        if self.cursor.peek().kind == "," and any(it[:2] == ("name", "or") for it in self.cursor.tokens):
            raise self.cursor.error("a comma beside `or` is ambiguous; write and, with brackets")
        return self.cursor.accept(",") is not None

    def _clause(self) -> Node:
        cursor = self.cursor
        if self.random.at_chain():
            return self.random.chain()
        if self._at_predicate():
            token, _ = cursor.advance(), cursor.advance()
            formula = self._predicate(token)
        elif self._at_bracketed_formula():
            cursor.advance()
            with cursor.nested():
                formula = self._alternatives()
        else:
            return self._relations()
        cursor.close(")")
        return formula

    def _at_predicate(self, ahead: int = 0) -> bool:
        return self.cursor.peek(ahead).text in PREDICATES and self.cursor.peek(ahead + 1).kind == "("

    def _at_bracketed_formula(self, ahead: int = 0) -> bool:
        if self.cursor.peek(ahead).kind != "(":
            return False
        inside = enumerate(self.cursor.level(ahead + 1), ahead + 1)
        return any(it.kind in _RELATIONS or it.kind == "->" or self._at_predicate(place) for place, it in inside)

    def _predicate(self, token: Token) -> Node:
        if token.text == "independent":
            return self.random.independence()
        if token.text == "integer":
            return joined("and", map(integer, self.cursor.separated(self.sum)))
        names = self.cursor.separated(lambda: self.cursor.expect("name", f"{token.text} takes names"))
        if self.cursor.peek().kind != ")":
            raise self.cursor.error(f"{token.text} takes names, as in {token.text}({names[0].text})")
        return joined("and", (definitions.NOTATIONS[token.text](symbol(name.text, 1)) for name in names))

    def _relations(self) -> Node:
        """A chain, in which a list of names may stand at the start, at the end, or between two bounds."""
        cursor = self.cursor
        sides, signs = [self._list()], []
        while sign := cursor.accept(*_RELATIONS):
            signs.append(sign)
            sides.append([self.sum()])
            if cursor.peek().kind == ",":
                self._extend_list(sides, signs)
        if not signs:
            raise cursor.error(_NEEDS_RELATION if cursor.peek().kind in ("end", "name") else _hint(cursor.peek()))
        if sum(len(side) > 1 for side in sides) > 1:
            raise cursor.error("a chain may hold one list; join relations with and", signs[0])
        chains = (zip(signs, itertools.pairwise(chosen), strict=True) for chosen in itertools.product(*sides))
        return joined("and", (joined("and", (self._relation(sign, *pair) for sign, pair in chain)) for chain in chains))

    def _relation(self, sign: Token, left: Node, right: Node) -> Node:
        if sign.kind == "!=" and all((ENTRY.data, 0) in side.free for side in (left, right)):
            raise self.cursor.error(
                "vectors may differ at some entry or at all: write sum(|p-q|) > 0 or |p-q| > 0", sign
            )
        return make(_RELATIONS[sign.kind], left, right)

    def _list(self) -> list[Node]:
        items = [self.sum()]
        while self.cursor.peek().kind == ",":
            self._refuse_decimal_comma()
            comma = self.cursor.advance()
            items.append(self.sum())
            if not (items[-2].free and items[-1].free):
                raise self.cursor.error("a comma is out of place; decimals take a point", comma)
        return items

    def _refuse_decimal_comma(self) -> None:
        before, after = self.cursor.peek(-1), self.cursor.peek(1)
        if before.kind == after.kind == "number" and before.end + 1 == after.start and after.text != "0":
            raise self.cursor.error("this comma is ambiguous: decimals take a point, and relations are joined by and")

    def _extend_list(self, sides: list[list[Node]], signs: list[Token]) -> None:
        """Take what follows a comma as more of the last side, unless it starts another clause."""
        cursor, comma, place = self.cursor, self.cursor.peek(), self.cursor.place
        last = sides[-1][0]
        if self._at_predicate(1) or self._at_bracketed_formula(1):
            return
        self._refuse_decimal_comma()
        cursor.advance()
        more = [] if self.random.at_chain() else cursor.separated(self.sum)
        following = _RELATIONS.get(cursor.peek().kind)
        if more and following is None:
            if not all(it.free for it in (last, *more)):
                raise cursor.error("a comma is out of place; decimals take a point", comma)
            sides[-1] += more
            return
        direction = DIRECTIONS[_RELATIONS[signs[-1].kind]]
        if following and direction in "<>" and direction == DIRECTIONS[following] and last.free and more[0].free:
            cursor.advance()
            bound = self.sum()
            are_names = all(it.op == "var" and not it.free <= bound.free for it in (last, *more))
            if not (are_names and len(signs) == 1 and not sides[0][0].free and cursor.peek().kind not in _RELATIONS):
                raise cursor.error(
                    "this comma could part two relations or list what lies between two bounds; use and", comma
                )
            sides[-1] += more
            signs.append(next(it for it in cursor.tokens[place:] if it.kind in _RELATIONS))
            sides.append([bound])
            return
        cursor.place = place


def _for_every_entry(formula: Node) -> Node:
    return for_each(ENTRY, ONE, SIZE, formula) if (ENTRY.data, 0) in formula.free else formula


def _hint(token: Token) -> str:
    return "its brackets do not match" if token.kind == ")" else f"an operator is out of place; {_NEEDS_RELATION}"
