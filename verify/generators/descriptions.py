"""The description of a generator or of a family, from its name or its formula."""

from collections.abc import Sequence
from dataclasses import replace

from verify.generators import reading, typed_families
from verify.generators.describing import PARTS, Describer, Description, between
from verify.generators.families import FAMILIES
from verify.generators.model import Generator
from verify.generators.printing import joined, words
from verify.generators.typed_families import Range


def describe(spec: str | Generator, where: Sequence[str] = ()) -> Description:
    """A generator, or a family with its parameter as a symbol: `"alpha"`, `"hockey-stick"`, or one typed."""
    if where:
        return _describe_family(str(spec), typed_families.ranges(str(spec), where))
    if isinstance(spec, str) and (name := reading.as_name(spec)) in FAMILIES:
        derived = FAMILIES[name].derivations()
        return _describe_family(name, [Range(it, it.low, it.high, Generator(name, found)) for it, found in derived])
    generator = reading.generator(spec)
    return Description(generator.name, Describer(generator).parts(), generator.notes, generator.assumed_convex)


def _describe_family(name: str, family: Sequence[Range]) -> Description:
    ranges = [(between(it.parameter, it.low, it.high), Describer(it.generator).parts()) for it in family]
    parts = {}
    for key in PARTS:
        if all(found[key] == ranges[0][1][key] for _, found in ranges):
            parts[key] = ranges[0][1][key]
        else:
            parts[key] = [
                replace(case, when=joined(condition, words(" and "), case.when) if case.when.text else condition)
                for condition, found in ranges
                for case in found[key]
            ]
    notes = dict.fromkeys(note for it in family for note in it.generator.notes)
    covered = "derived for " + "; ".join(condition.text for condition, _ in ranges)
    return Description(name, parts, (covered, *notes), any(it.generator.assumed_convex for it in family))
