"""Deciding a statement about real variables: a proof that can be followed, or an exact counterexample."""

from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.cells.ends import limit_at
from verify.prover.deciding import Decision, decide
from verify.timing import OutOfTime, time_limit

__all__ = ["DEFAULT_EFFORT", "Decision", "OutOfTime", "decide", "limit_at", "time_limit"]
