"""How results show in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape, unescape
from xml.etree import ElementTree


def html_table(columns: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    """A table whose cells are all text, whatever they hold."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(str(c))}</{tag}>' for c in cells) + "</tr>"

    head = (f"<caption>{escape(caption)}</caption>" if caption else "") + f"<thead>{line('th', columns)}</thead>"
    body = "".join(line("td", row) for row in rows)
    # These classes keep a notebook from typesetting a label that has dollar signs in it.
    return f'<table class="tex2jax_ignore mathjax_ignore">{head}<tbody>{body}</tbody></table>'


def mathml(latex: str) -> str:
    """A formula as markup that a browser typesets with no script."""
    from latex2mathml.converter import convert_to_element  # it loads only when something is shown

    tree = convert_to_element(latex)
    tree.set("displaystyle", "true")
    # The converter leaves entities as text. Decoding them here lets the serialiser escape everything once.
    for element in tree.iter():
        element.text = element.text and unescape(element.text)
        element.attrib.pop("href", None)
    return ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False)
