"""The lemmas that the prover may cite for a typed statement."""

from verify.claims.model import Claim

LIBRARY: tuple[Claim, ...] = ()
