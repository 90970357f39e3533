"""The field's standard facts, as claims with written proofs. Any claim may cite them, and `verify prove` tries them."""
