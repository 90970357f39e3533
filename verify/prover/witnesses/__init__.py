"""Looking for points: a witness against a statement, or an example that meets its hypotheses."""
