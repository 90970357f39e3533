"""A checked proof in words: `moves` and `remarks` find what is worth saying in it, and `wording` says it."""

from verify.notation.prose.lines import Citation, Formula, Line
from verify.notation.prose.remarks import Account, Heading, accounts, introduce, remark
from verify.notation.prose.wording import lines_of

__all__ = ["Account", "Citation", "Formula", "Heading", "Line", "accounts", "introduce", "lines_of", "remark"]
