"""How results show in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(columns: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    """A table whose cells are all text, whatever they hold."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(str(c))}</{tag}>' for c in cells) + "</tr>"

    head = (f"<caption>{escape(caption)}</caption>" if caption else "") + f"<thead>{line('th', columns)}</thead>"
    body = "".join(line("td", row) for row in rows)
    # These classes keep a notebook from typesetting a label that has dollar signs in it.
    return f'<table class="tex2jax_ignore mathjax_ignore">{head}<tbody>{body}</tbody></table>'
