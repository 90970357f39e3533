"""Running Hypothesis so that its draws depend on the seed alone, and the host program does not notice."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.control import _current_build_context
from hypothesis.internal.conjecture.providers import HypothesisProvider

# Hypothesis seeds the global random generators and puts them back, which two threads at once would get wrong.
_one_search = threading.RLock()


class Found(Exception):
    """Raised by a search's function at a value of the kind that is sought, which is then shrunk."""


def search(strategy: st.SearchStrategy[Any], visit: Callable[[Any], None], examples: int, seed: int) -> None:
    """Call `visit` on values drawn. If it raises `Found`, its last call is on the simplest value at which it does."""
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    # With no build context, a caller's own @given test is out of sight.
    with _one_search, _current_build_context.with_value(None), _no_harvested_constants():

        @hypothesis.seed(seed)
        @settings
        @hypothesis.given(strategy)
        def run(value: Any) -> None:
            visit(value)

        with suppress(Found, hypothesis.errors.Unsatisfiable):
            run()


@contextmanager
def _no_harvested_constants() -> Iterator[None]:
    """Hypothesis would draw numbers from the source of whatever is imported, and cache them in the working folder."""
    usual = getattr(HypothesisProvider, "_maybe_draw_constant", None)
    HypothesisProvider._maybe_draw_constant = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        HypothesisProvider._maybe_draw_constant = usual  # type: ignore[method-assign, assignment]
