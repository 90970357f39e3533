"""From tokens to atoms. What only affects the look of a formula is dropped here."""

import re
from collections.abc import Sequence
from dataclasses import replace

from verify.limits import MAX_EXPRESSION_LENGTH, MAX_NESTING
from verify.notation.glyphs import GREEK
from verify.notation.latex_in import vocabulary as words
from verify.notation.latex_in.atoms import Atom, Atoms, has, split, unbroken
from verify.notation.latex_in.bars import with_bars_paired
from verify.notation.latex_in.tokens import SPACE, Stream, Token, Unreadable, spelling, two_readings

MAX_SUMS = 50

_GLYPHS = {name: glyph for glyph, name in GREEK.items()}
_DIGRAPHS = {"<=": r"\le", ">=": r"\ge", "==": "=", "->": r"\to"}
_MARKS = {r"\prime": "'", r"\prime\prime": "''", "*": "*", r"\ast": "*", r"\star": "*"}
_SWITCHES = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\it": r"\mathit", r"\sf": r"\mathsf"}
# What may follow each sign that is no digit, in 1{,}000.5 or 1e-3.
_WITHIN_NUMBERS = {"{": (",",), ",": ("}",), "e": ("+", "-"), **dict.fromkeys((".", "}", r"\,", "+", "-"), ())}
_CONDITION = (
    r"[<>=≤≥≠]|\\([lgn]e(q|qslant)?|[lg]t|in)(?![a-z])"
    r"|\b(even|odd|integer|(non-?)?(positive|negative|zero)|large|small|otherwise)\b"
)
_INEXACT = r"^([.d]|\\(cdot|bullet|circ|sim))$|\\to|\\rightarrow"
_PHRASES = {
    "and": r"and",
    "or": r"or",
    "for": r"(for( (all|every|any|each))?( real)?|if|when(ever)?|where|provided( that)?)",
    "entries": r"for every entry",
    "remark": r"(?!.*\b(for|if|when|whenever|where|provided|unless|assuming)\b)"
    rf"((?!.*({_CONDITION}))[(\[][^$]*[)\]]|[(\[]?(by|since|because|using|from)\b.*)",
    "gap": r"[.,;]?",
}
# Each level of brackets costs the reader several calls.
_MAX_DEPTH = MAX_NESTING // 2


def lay_out(tokens: Sequence[Token]) -> Atoms:
    if len(tokens) > MAX_EXPRESSION_LENGTH:
        raise Unreadable(tokens[0], f"a formula may have at most {MAX_EXPRESSION_LENGTH:,} signs")
    if sum(words.KINDS.get(token.text) == "sum" for token in tokens) > MAX_SUMS:
        raise Unreadable(tokens[0], f"a formula may have at most {MAX_SUMS} sums")
    return _Layout(tokens, 0).whole()


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def _is_digit(text: str) -> bool:
    return len(text) == 1 and text in "0123456789"


class _Layout:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        if depth > _MAX_DEPTH and tokens:
            raise _too_deep(tokens[0])
        self.stream = Stream(token for token in tokens if not token.is_comment)
        self.depth = depth
        self.atoms: list[Atom] = []
        self.open: list[tuple[Atom, list[Atom]]] = []  # each open bracket, and the list that it is in
        self.spaced = False
        self.environments = 0

    def whole(self) -> Atoms:
        for token in self.stream:
            self.read(token)
        if self.open:
            raise Unreadable(self.open[-1][0].place, "this bracket is never closed")
        return _finished(self.atoms)

    def inner(self, tokens: Sequence[Token]) -> Atoms:
        return unbroken(_Layout(tokens, self.depth + len(self.open) + 1).whole())

    def argument(self, owner: Token) -> Atoms:
        return self.inner(self.stream.argument(owner))

    def add(self, kind: str, place: Token, text: str = "", *parts: Atoms) -> None:
        self.atoms.append(Atom(kind, place, text, parts, spaced=self.spaced))
        self.spaced = False

    def read(self, token: Token) -> None:
        text = token.text
        if text == SPACE or text in words.IGNORED:
            return
        if (digraph := _DIGRAPHS.get(text + self.stream.peek())) is not None:
            next(self.stream)
            text = digraph
        if text in words.THIN_SPACES:
            self.spaced = True
        elif _is_letter(text):
            self.letters(token)
        elif _is_digit(text) or (text == "." and _is_digit(self.stream.peek())):
            self.number(token)
        elif text in words.LETTERS:
            self.add("name", token, words.LETTERS[text])
        elif text in words.RELATIONS:
            self.add("relation", token, words.RELATIONS[text])
        elif text in words.LATTICE:
            self.add("lattice", token, words.LATTICE[text])
        elif text in ("²", "³"):
            self.stream.push([token._replace(text=it) for it in ("^", "2" if text == "²" else "3", SPACE)])
        elif text in ("^", "_", "'"):
            self.script(token)
        elif text == "{":
            self.group(token, self.stream.until("}", token))
        elif text in words.OPENING or text in words.CLOSING or text in words.LEFT or text in words.RIGHT:
            self.delimiter(token)
        elif text in words.KINDS:
            self.sign(token, words.KINDS[text])
        elif text[1:] in words.OPERATOR_COMMANDS:
            self.add("function", token, text[1:])
        elif not (self.construct(token) or self.decoration(token)):
            cause = words.REFUSED.get(text, "is not a known command" if token.is_command else "is out of place")
            raise Unreadable(token, f"{text} {cause}")

    def sign(self, token: Token, kind: str) -> None:
        if kind == "row":
            self.stream.take("*")
            if self.stream.peek() == "[":
                self.stream.option()
            return self.add(kind, token, "inner" if self.environments else "outer")
        if kind == "perp" and has(self.atoms[-1:], kind):
            return None  # the sign of independence is made of two
        if kind == "!" and self.stream.take("="):
            if self.atoms and self.atoms[-1].place[2:] == (token.line, token.column - 1):
                raise two_readings(token, "a factorial", r"\ne", r"write n! = k or n \ne k")
            return self.add("relation", token, "!=")
        return self.add(kind, token)

    def letters(self, first: Token) -> None:
        """Letters are factors, unless they spell a word of the language."""
        run = [first]
        while _is_letter(self.stream.peek()):
            run.append(next(self.stream))
        word = spelling(run)
        self.stream.skip_spaces()
        if word in ("and", "or"):
            self.add(word, first)
        elif word == "D" and (generator := self.stream.option()):
            self.add("name", first, word)
            is_latex = any(token.is_command for token in generator)
            self.atoms[-1].sub = generator if is_latex else [first._replace(text=r"\mathrm"), *generator]
        elif word in words.WORDS and (self.stream.peek() in ("(", "[") or self.stream.peek() in words.LEFT):
            self.add("function", first, word)
        elif word in ("ln", "pi", "inf") or (len(word) > 2 and (word in words.WORDS or word in words.LETTER_NAMES)):
            if not self.open or not self.open[-1][1] or self.open[-1][1][-1].text not in words.DECLARATIONS:
                raise two_readings(first, word, "*".join(word), "in LaTeX, a function or Greek letter has a backslash")
            self.add("name", first, word)
        else:
            for letter in run:
                self.add("name", letter, letter.text)

    def number(self, first: Token) -> None:
        run = [first]
        while _is_digit(text := self.stream.peek()) or text in _WITHIN_NUMBERS.get(
            run[-1].text, (".", "{", r"\,", "e")
        ):
            run.append(next(self.stream))
        written = spelling(run)
        match = re.match(r"(?:[1-9]\d{0,2}(?:(?:\{,\}|\\,)\d{3})+(?!\d)|\d*)(?:\.\d+)?", written)
        assert match is not None
        length = match.end() - match[0].count("\\")
        if odd := re.match(r"\{,\}\d+|e[+-]?\d+", written[match.end() :]):
            if odd[0].startswith("e"):
                product = f"{match[0]}*e{odd[0][1:] if odd[0][1] in '+-' else '*' + odd[0][1:]}"
                raise two_readings(
                    first, match[0] + odd[0], product, r"write \cdot 10^{…}, or put spaces around a sign"
                )
            raise Unreadable(first, "decimals take a point, not a comma")
        self.stream.push(run[length:])
        self.add("number", first, re.sub(r"\{,\}|\\,", "", match[0]))

    def script(self, token: Token) -> None:
        if not self.atoms:
            raise Unreadable(token, f"{token.text} has nothing before it")
        atom = self.atoms[-1]
        if token.text == "'":
            atom.marks += "'"
            return
        script = self.script_argument(token, atom)
        if token.text == "^" and (mark := _MARKS.get(spelling(script).replace(" ", ""))):
            atom.marks += mark
        elif (atom.sub if token.text == "_" else atom.sup) is not None:
            raise Unreadable(token, f"this is a second {token.text} on one symbol; add brackets")
        elif token.text == "_":
            atom.sub = script
        else:
            atom.sup = self.inner(script)

    def script_argument(self, token: Token, owner: Atom) -> list[Token]:
        self.stream.skip_spaces()
        braced = self.stream.peek() == "{"
        script = self.stream.argument(token)
        if braced:
            return script
        (first,) = script
        if _is_digit(first.text) and (_is_digit(digit := self.stream.peek())) and owner.kind != "sum":
            meant, shown = f"{token.text}{{{first.text}{digit}…}}", f"{token.text}{{{first.text}}} {digit}…"
            raise two_readings(first, meant, shown, "add braces")
        if first.text in ("(", "-") and token.text == "^":
            raise Unreadable(first, "in LaTeX, an exponent goes in braces, as in x^{-1}")
        takes_one = first.text in words.UPRIGHT | words.TEXT or first.text in words.FONTS or first.text in words.ACCENTS
        for _ in range(2 if first.text in words.FRACTIONS else int(takes_one or first.text == r"\sqrt")):
            script += [first._replace(text="{"), *self.stream.argument(first), first._replace(text="}")]
        return script

    def group(self, token: Token, inside: Sequence[Token]) -> None:
        """Braces around one thing change nothing, so {x}_1 is x_1."""
        atoms = _Layout(inside, self.depth + len(self.open) + 1).whole()
        if len(atoms) == 1 and not (atoms[0].has_scripts and self.stream.peek() in ("^", "_")):
            self.atoms.append(replace(atoms[0], spaced=self.spaced, braced=True))
            self.spaced = False
        elif has(atoms, "relation"):
            self.atoms += atoms
        elif atoms := unbroken(atoms):
            self.add("group", token, "", atoms)
        elif self.stream.peek() in ("^", "_") and self.atoms and self.atoms[-1].has_scripts:
            raise Unreadable(token, "this script belongs to nothing; add brackets")

    def delimiter(self, token: Token) -> None:
        side = token.text
        if side in words.LEFT or side in words.RIGHT:
            self.stream.skip_spaces()
            token = next(self.stream, token)
        if token.text == ".":
            return
        bar = words.KINDS.get(token.text, "")
        if shape := words.OPENING.get(token.text) or (side in words.LEFT and bar in ("|", "||") and bar):
            if self.depth + len(self.open) >= _MAX_DEPTH:
                raise _too_deep(token)
            self.open.append((Atom("fence", token, shape, spaced=self.spaced), self.atoms))
            self.atoms, self.spaced = [], False
        elif shape := words.CLOSING.get(token.text) or (bar in ("|", "||") and bar):
            self.close(token, shape)
        else:
            raise Unreadable(token, f"{token.text} is not a bracket of the statement language")

    def close(self, token: Token, shape: str) -> None:
        if not self.open:
            raise Unreadable(token, "this bracket closes nothing")
        fence, outer = self.open.pop()
        if {fence.text, shape} == {"(", "["}:
            fence.text += ")" if shape == "(" else "]"
        elif fence.text != shape:
            raise Unreadable(token, f"this {token.text} does not match the {fence.place.text} before it")
        fence.parts = (unbroken(_finished(self.atoms)),)
        self.atoms, self.spaced = [*outer, fence], False

    def construct(self, token: Token) -> bool:
        """Read a command that makes an atom of its arguments, if this is one."""
        text = token.text
        if text in words.FRACTIONS or text in words.BINOMIALS:
            kind = "frac" if text in words.FRACTIONS else "binom"
            self.add(kind, token, "", self.argument(token), self.argument(token))
        elif text == r"\sqrt":
            degree = self.stream.option()
            self.add("root", token, "", self.argument(token), *([self.inner(degree)] if degree else []))
        elif text in words.ACCENTS or text in words.FONTS:
            self.marked_letter(token)
        elif text in words.UPRIGHT:
            self.stream.take("*")
            self.upright(token, self.stream.argument(token))
        elif text in words.TEXT:
            self.prose(token, self.stream.argument(token))
        elif text == r"\label":
            self.add("label", token, spelling(self.stream.argument(token)))
        else:
            return False
        return True

    def decoration(self, token: Token) -> bool:
        """Pass a command that only changes the look, if this is one."""
        text, stream = token.text, self.stream
        if text in words.IGNORED_WITH_ARGUMENT or text == r"\hspace":
            stream.take("*")
            said = spelling(stream.argument(token))
            if text == r"\tag" and re.search(rf"^(for|if|when)\b|{_CONDITION}", said):
                raise Unreadable(token, r"this tag may be a condition; give it as a hypothesis, or after \text{for}")
            if text == r"\hspace":
                self.add("gap", token)
        elif text in words.ANNOTATED:
            self.annotated(token, spelling(stream.argument(token)), stream.argument(token))
        elif text == r"\textcolor":
            stream.argument(token)
            self.group(token, stream.argument(token))
        elif text in (r"\underbrace", r"\overbrace"):
            self.group(token, stream.argument(token))
            stream.skip_spaces()
            if stream.take("_" if text == r"\underbrace" else "^"):
                stream.argument(token)
        elif text in words.WRAPPERS:
            stream.push([token._replace(text="{"), *stream.argument(token), token._replace(text="}")])
        elif text in _SWITCHES:
            rest = list(stream)
            stream.push(
                [token._replace(text=_SWITCHES[text]), token._replace(text="{"), *rest, token._replace(text="}")]
            )
        elif text in words.MIDDLE:
            stream.skip_spaces()
            if stream.take("|") or stream.take(r"\vert"):
                self.add("mid", token)
        elif text == r"\not" and spelling(stream.argument(token)) == "=":
            self.add("relation", token, "!=")
        elif text in (r"\begin", r"\end"):
            name = spelling(stream.argument(token))
            if name not in words.INNER_ENVIRONMENTS:
                raise Unreadable(token, f"the environment {name} is outside the statement language")
            self.environments += 1 if text == r"\begin" else -1
            if text == r"\begin" and name == "alignedat":
                stream.argument(token)
        else:
            return False
        return True

    def annotated(self, token: Token, note: str, sign: Sequence[Token]) -> None:
        if re.search(r"def|\\triangle|\\Delta", note):
            raise Unreadable(token, f"this {words.REFUSED[':']}")
        if re.search(_INEXACT, note):
            raise Unreadable(token, f"{note} may change the meaning of what it marks")
        if [atom.kind for atom in self.inner(sign)] != ["relation"]:
            raise Unreadable(token, rf"{token.text} may only annotate a relation; mark a letter with \hat or the like")
        self.group(token, sign)

    def marked_letter(self, token: Token) -> None:
        match self.argument(token):
            case [Atom(kind="name", sup=None) as letter]:
                if token.text in words.ACCENTS:
                    name = _GLYPHS.get(letter.text, letter.text) + words.ACCENTS[token.text]
                else:
                    name = f"{letter.text}_{words.FONTS[token.text]}"
                font = token.text if token.text == r"\mathscr" else letter.font
                self.atoms.append(replace(letter, text=name, spaced=self.spaced, font=font))
                self.spaced = False
            case _:
                raise Unreadable(token, f"{token.text} may mark one letter, to make a name")

    def upright(self, token: Token, inside: Sequence[Token]) -> None:
        word = "".join(it.text for it in inside if it.text not in (SPACE, r"\,")).replace(r"\_", "_")
        if word in words.WORDS:
            self.add("function", token, word)
        elif word in ("and", "or"):
            self.add(word, token)
        elif word in ("d", "pi", "inf"):
            raise Unreadable(token, f"an upright {word} is outside the statement language")
        elif word == "e":
            self.add("number", token, "exp(1)")
        elif re.fullmatch(r"[A-Za-z]\w*", word, re.ASCII) and (word.isalnum() or r"\_" in spelling(inside)):
            self.add("name", token, word)
            self.atoms[-1].font = token.text if len(word) == 1 and token.text != r"\mathit" else ""
        else:
            self.group(token, inside)

    def prose(self, token: Token, inside: Sequence[Token]) -> None:
        dollar = next((index for index, it in enumerate(inside) if it.text == "$"), None)
        if dollar and self.phrase(inside[:dollar]) == "for":
            self.add("for", token)
            return self.stream.push(_as_mathematics(inside[dollar:]))
        if kind := self.phrase(inside):
            return self.add(kind, token)
        word = spelling(inside)
        if word in words.WORDS or word == "e" or (word.isalpha() and (word.isupper() or self.stream.peek() == "(")):
            return self.upright(token, inside)
        raise Unreadable(token, f"the words '{word}' may change the meaning; give any condition as a hypothesis")

    @staticmethod
    def phrase(inside: Sequence[Token]) -> str | None:
        said = " ".join("".join(SPACE if it.text in words.THIN_SPACES else it.text for it in inside).lower().split())
        said = said.lstrip(", ") or said
        return next((kind for kind, pattern in _PHRASES.items() if re.fullmatch(pattern, said)), None)


def _as_mathematics(prose: Sequence[Token]) -> list[Token]:
    r"""Text with formulas between dollars, turned inside out: the words go into \text, and stay words."""
    runs: list[list[Token]] = [[]]
    for token in prose:
        runs.append([]) if token.text == "$" else runs[-1].append(token)
    found: list[Token] = []
    for index, run in enumerate(runs):
        if index % 2 or spelling(run) in ("", ",", "."):
            found += run
        else:
            found += [*(run[0]._replace(text=it) for it in (r"\text", "{")), *run, run[0]._replace(text="}")]
    return found


def _too_deep(token: Token) -> Unreadable:
    return Unreadable(token, f"a formula may be nested at most {_MAX_DEPTH} deep")


def _finished(atoms: list[Atom]) -> Atoms:
    halves, signs = split(atoms, ("over", "choose"))
    if len(signs) > 1:
        raise Unreadable(signs[1].place, f"{signs[1].place.text} needs braces around its two parts")
    if signs:
        parts = tuple(unbroken(with_bars_paired(list(half))) for half in halves)
        return [Atom("frac" if signs[0].kind == "over" else "binom", signs[0].place, parts=parts)]
    return with_bars_paired(atoms)
