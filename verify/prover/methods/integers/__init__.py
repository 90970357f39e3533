"""Methods for statements about integers: induction, closed forms, binomial sums, factorials and floors."""
