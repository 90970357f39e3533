"""Reading LaTeX, by translating it into the text language. A formula with two readings is refused, never guessed at.

Text becomes `tokens`, in which `macros` are expanded. `layout` makes `atoms` of them, and `displays` cuts those into
statements. After a `survey` of the letters, `formulas` and `expressions` write the text. Nothing is run, TeX included.
"""

from verify.notation.latex_in.translating import Translation, is_latex, translate, translate_expression

__all__ = ["Translation", "is_latex", "translate", "translate_expression"]
