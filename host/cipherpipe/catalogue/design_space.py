"""The shapes that a core can legally take: its Unroll and Stages, with all else held still."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.design import WIDEST_WORD_BITS, Design
from cipherpipe.catalogue.designs import catalogue, find_design
from cipherpipe.catalogue.targets import AsicTarget, Target
from cipherpipe.errors import UsageError

Wanted = Sequence[int | range]  # a range takes whatever is legal in it, and none at all takes all


def base_design(name: str) -> Design:
    """A design itself; or for a cipher its usual design, and the lean one if there is one."""
    if cipher := ciphers().get(name.strip().lower()):
        usual = cipher.default_design
        return catalogue().get(f"{usual}-lean", catalogue()[usual])
    design = find_design(name)
    if design.further:
        raise UsageError(f"{design.name} holds several ciphers: explore them one at a time")
    return design


def unroll_of(design: Design) -> int:
    """A stream core's lanes only make it wider, so they count."""
    return design.unroll * design.lanes if design.core.is_stream else design.unroll


def shapes(base: Design, unrolls: Wanted = (), stages: Wanted = ()) -> list[Design]:
    """The legal shapes among those wanted, the smallest first. They have no names of their own."""
    legal = list(_legal_shapes(base))
    if len(legal) == 1:
        why = "takes one block at a time" if base.core.is_serial else "is built in one way"
        raise UsageError(
            f"{base.name} {why}, and has no other Unroll or Stages to explore: "
            "measure it with `cipherpipe synth`, `pnr` or `asic`"
        )
    unrolls = _chosen(base, "Unroll", unrolls, {unroll_of(shape) for shape in legal})
    stages = _chosen(base, "Stages", stages, {shape.stages for shape in legal})
    return [shape for shape in legal if unroll_of(shape) in unrolls and shape.stages in stages]


def named(shape: Design, target: Target | AsicTarget) -> Design:
    """The same core under the name that its recorded result would have, on this target."""
    bases = [known for known in catalogue().values() if known.core is shape.core]
    bases += [known.with_key(shape.key_bits[0]) for known in bases]
    matches = []
    for base in bases:
        suffixes = (
            ("u", shape.unroll, base.unroll),
            ("s", shape.stages, target.tuned(base).stages),
            ("x", shape.lanes, base.lanes),
            ("k", shape.slots, base.slots),
        )
        changes = "".join(f"-{letter}{new}" for letter, new, old in suffixes if new != old)
        with contextlib.suppress(UsageError):
            design = find_design(base.name + changes)
            if _core_of(target.tuned(design)) == _core_of(shape):
                is_misleading = base.architecture != shape.architecture
                matches.append(((bool(changes), is_misleading, len(design.name)), design))
    if not matches:  # no suffix gives its keys and directions, but its own base has them
        return find_design(f"{shape.name}-u{shape.unroll}-s{shape.stages}-x{shape.lanes}")
    return min(matches, key=lambda match: match[0])[1]


def _core_of(design: Design) -> tuple[object, ...]:
    return design.key_bits, design.decrypt, design.unroll, design.stages, design.lanes, design.slots


def _legal_shapes(base: Design) -> Iterator[Design]:
    lane_counts = [base.lanes]
    if base.core.is_stream and base.kind.has_lanes(base.core):
        most = WIDEST_WORD_BITS // base.cipher.block_bits
        lane_counts = [1 << n for n in range(most.bit_length())]
    for lanes in lane_counts:
        wide = replace(base, lanes=lanes, stages_for={})
        for unroll in sorted(set(wide.legal_unrolls)):
            for stages in range(base.core.min_stages, base.max_stages + 1):
                yield replace(wide, unroll=unroll, stages=stages)


def _chosen(base: Design, label: str, wanted: Wanted, legal: set[int]) -> list[int]:
    chosen: list[int] = []
    for each in wanted:
        span = each if isinstance(each, range) else range(each, each + 1)
        if not (found := [value for value in legal if value in span]):
            given = each if isinstance(each, int) else f"{span.start}-{span.stop - 1}"
            choices = ", ".join(map(str, sorted(legal)))
            raise UsageError(f"{base.name}: {label} must be one of {choices}, not {given}")
        chosen += found
    return chosen or sorted(legal)
