"""What the commands and signs of LaTeX stand for."""

from verify.notation.glyphs import GREEK, VARIANT_LETTERS


def _each(spellings: str, meaning: str) -> dict[str, str]:
    return dict.fromkeys(spellings.split(), meaning)


def _commands(names: str) -> set[str]:
    return {"\\" + name for name in names.split()}


LETTER_NAMES = {*GREEK.values(), *VARIANT_LETTERS}
LETTERS = {"\\" + name: name for name in LETTER_NAMES} | GREEK

RELATIONS = {
    **_each(r"\le \leq \leqslant \leqq ≤ ⩽", "<="),
    **_each(r"\ge \geq \geqslant \geqq ≥ ⩾", ">="),
    **_each(r"< \lt", "<"),
    **_each(r"> \gt", ">"),
    **_each(r"\ne \neq ≠", "!="),
    "=": "==",
}

# The kind of atom that a sign is, if it takes no argument.
KINDS = {
    "+": "+",
    **_each("- −", "-"),
    **_each(r"* \cdot \times \ast · ⋅ ×", "*"),
    **_each(r"/ \slash \div", "/"),
    **_each(r"| \vert", "|"),
    **_each(r"\| \Vert \parallel ‖ ∥", "||"),
    **_each(r"\to \rightarrow \longrightarrow \leftrightarrow →", "->"),
    **_each(r"\quad \qquad", "gap"),
    **_each(r"\infty ∞", "infinity"),
    **_each(r"\sum ∑", "sum"),
    **_each(r"\in ∈", "in"),
    **_each(r"\forall ∀", "for"),
    **_each(r"\\ \cr", "row"),
    **{sign: sign for sign in ",;!&."},
    **_each(r"\perp \bot ⊥ ⫫", "perp"),
    r"\mid": "mid",
    r"\over": "over",
    r"\choose": "choose",
}

LATTICE = {**_each(r"\wedge ∧", "min"), **_each(r"\vee ∨", "max")}

OPENING = {
    **_each(r"( \lparen", "("),
    **_each(r"[ \lbrack", "["),
    **_each(r"\{ \lbrace", "{"),
    **_each(r"\lfloor ⌊", "floor"),
    **_each(r"\lceil ⌈", "ceil"),
    r"\lvert": "|",
    r"\lVert": "||",
    **_each(r"\langle ⟨", "<"),
}
CLOSING = {
    **_each(r") \rparen", "("),
    **_each(r"] \rbrack", "["),
    **_each(r"\} \rbrace", "{"),
    **_each(r"\rfloor ⌋", "floor"),
    **_each(r"\rceil ⌉", "ceil"),
    r"\rvert": "|",
    r"\rVert": "||",
    **_each(r"\rangle ⟩", "<"),
}
_SIZES = ("big", "Big", "bigg", "Bigg")
LEFT = {r"\left", r"\mleft", *(rf"\{size}l" for size in _SIZES)}
RIGHT = {r"\right", r"\mright", *(rf"\{size}r" for size in _SIZES)}
MIDDLE = {r"\middle", *(rf"\{size}m" for size in _SIZES)}

THIN_SPACES = {"~", "\\ ", "\\", *_commands(", : ; > thinspace medspace thickspace enspace")}
IGNORED = _commands(
    "! big Big bigg Bigg displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak nobreak relax "
    "negthinspace qedhere mathstrut strut hfill xspace protect displaybreak par mathopen mathclose"
)
IGNORED_WITH_ARGUMENT = _commands("tag vspace phantom hphantom vphantom color")
WRAPPERS = _commands("mathop mathrel mathbin mathord ensuremath smash mathclap boxed")
FRACTIONS = _commands("frac tfrac dfrac cfrac nicefrac sfrac")
BINOMIALS = _commands("binom tbinom dbinom")
ANNOTATED = _commands("overset underset stackrel")
UPRIGHT = _commands("mathrm operatorname mathit mathsf mathtt")
TEXT = _commands("text textrm textnormal textup textit textsf mbox hbox intertext shortintertext")
FONTS = {
    **_each(r"\mathcal \mathscr", "cal"),
    **_each(r"\mathbf \boldsymbol \bm", "bold"),
    r"\mathbb": "bb",
}
ACCENTS = {
    **_each(r"\hat \widehat", "\u0302"),
    **_each(r"\bar \overline", "\u0304"),
    **_each(r"\tilde \widetilde", "\u0303"),
    r"\dot": "\u0307",
    r"\check": "\u030c",
    r"\vec": "\u20d7",
}
INNER_ENVIRONMENTS = {"split", "aligned", "alignedat", "gathered", "multlined"}
DISPLAYS = {"equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat", "displaymath", "dmath"}

# Functions whose argument needs no brackets, with their names in the text language.
PREFIX_FUNCTIONS = {
    **{name: name for name in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan")},
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
}
RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}
BRACKETED_FUNCTIONS = {"min", "max", "sqrt", "abs", "floor", "ceil", "factorial", "binomial", "size", "kl"}
DECLARATIONS = {"integer", "distribution", "vector", "generator", "convex", "independent"}
OPERATOR_COMMANDS = {*PREFIX_FUNCTIONS, *RECIPROCALS, "min", "max"}
WORDS = {*OPERATOR_COMMANDS, *BRACKETED_FUNCTIONS, *DECLARATIONS, "KL", "TV", "renyi"}

_REFUSED = {
    r"\approx \sim \simeq \lesssim \gtrsim \ll \gg \asymp \propto": "is not an exact relation; use =, < or \\le",
    r"\dots \ldots \cdots \dotsb \dotsc": "leaves terms to be guessed; write a \\sum",
    r"\pm \mp": "makes two statements; write each",
    r": \coloneqq \triangleq \equiv \doteq": "may be a definition; give one with define, and state an equality with =",
    r"\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow": "joins statements; give the premise as a hypothesis",
    r"\int \iint \prod \lim \limsup \liminf \sup \inf \partial \nabla \Pr \det": "is outside the statement language",
    r"\lg": "is to base 2 for some authors and to base 10 for others; write \\log_2 or \\log_{10}",
    r"\lor": "is either a maximum or 'or'; write \\max or \\text{ or }",
    r"\land": "is either a minimum or 'and'; write \\min or \\text{ and }",
}
REFUSED = {sign: cause for signs, cause in _REFUSED.items() for sign in signs.split()}

# The commands that LaTeX always has, and those that it has if a package is loaded.
KERNEL_COMMANDS = _commands(
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan min max sup inf lim det dim deg "
    "gcd arg ker Pr Re Im frac sqrt sum prod int le leq ge geq ne neq cdot times mid in infty hat bar tilde vec"
) | {command for command in LETTERS if command.islower()}
_READ = (LETTERS, RELATIONS, KINDS, LATTICE, OPENING, CLOSING, FRACTIONS, BINOMIALS, UPRIGHT, FONTS, ACCENTS, REFUSED)
PACKAGE_COMMANDS = {command for table in _READ for command in table} - KERNEL_COMMANDS
