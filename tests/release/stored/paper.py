from verify import POSITIVE, claim, log


@claim("paper:3", expect="proved", x=POSITIVE)
def tangent_bound(x):
    return log(x) <= x - 1
