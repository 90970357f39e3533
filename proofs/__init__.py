"""The statements of the two papers, as claims. They use only the public API, as a reader's own would."""

PAPERS = ("hedging", "asf")
