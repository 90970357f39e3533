"""What every method stands on: derived rules, normal forms, and a context of facts."""
