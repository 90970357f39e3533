"""The methods of search, one to a module or a folder. `verify.prover.strategy` puts them in order."""
