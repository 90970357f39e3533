"""From a guess to enclosures of the optimum, by interval Newton, exact algebra or the duality gap."""
