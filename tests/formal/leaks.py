"""Where information can go in a Model: into a given wire, or past an erasure."""

import itertools

import numpy as np

from formal.model import expose
from formal.netlist import Netlist

# What is known of a bit. CLEAN is any function of the inputs alone; STALE may depend on old state.
# In this order, an AND gate gives the greater of its operands.
ONE, CLEAN, STALE, ZERO = range(4)
_WITH_INVERSE = np.array([[ONE, ZERO], [CLEAN, CLEAN], [STALE, STALE], [ZERO, ONE]], np.uint8)
LONGEST_WAIT = 3000  # clocks
SECRET = "secret"  # in place of an input's value: it is as STALE as the old state


def influences(model, folder, sources, sinks):
    """The wires among `sources` from which any path, of any number of clocks, leads to a sink.

    Both are lists of wires or ports, with * as a wildcard. A source that is not returned can change
    neither the value nor the timing of a sink, except by way of another source.
    """
    return set(influencing_bits(model, folder, sources, sinks))


def influencing_bits(model, folder, sources, sinks):
    """As `influences`, with a mask of the bits of each source from which a path leads."""
    other_outputs = "o:* " + " ".join(f"w:{sink} %d" for sink in sinks)
    preparation = [
        "chformal -remove",
        *expose(sources, "-input"),
        *expose(sinks),
        "select -write sources.txt " + " ".join(f"w:{source}" for source in sources),
        f"delete -output {other_outputs}",
    ]
    netlist = Netlist(model, folder, preparation)
    names = {line.partition("/")[2] for line in (folder / "sources.txt").read_text().splitlines()}
    cone = netlist.cone()
    masks = {
        name: sum(1 << n for n, bit in enumerate(netlist.inputs[name]) if bit // 2 in cone)
        for name in names
    }
    return {name: mask for name, mask in masks.items() if mask}


def leftovers(model, folder, *procedures, idle=()):
    """For each procedure, the registers and RAM words that may still depend on the earlier state.

    A procedure is a list of steps, each (clocks, {input: value}). An input that a step leaves out
    may have any value in each clock. A wire's name in place of clocks means: until it is zero.

    Every flip-flop starts unknown, but those with a prefix from `idle` start at zero.
    One that no output depends on is left out, as synthesis would leave it out.
    """
    awaited = {clocks for steps in procedures for clocks, _ in steps if isinstance(clocks, str)}
    netlist = Netlist(model, folder, ["chformal -remove", *expose(awaited)])
    layers, renumbered = _layers(netlist)
    ends = (_after(steps, idle, netlist, layers, renumbered) for steps in procedures)
    return [
        {netlist.state_names[n] for n in np.flatnonzero(literals[netlist.latches[:, 0]] == STALE)}
        for literals in ends
    ]


def reveals(model, folder, output, *procedures):
    """For each procedure, whether `output` may then depend on the earlier state or on a SECRET.

    Procedures are as for `leftovers`. The output must come straight from flip-flops.
    """
    netlist = Netlist(model, folder, ["chformal -remove"])
    layers, renumbered = _layers(netlist)
    bits = np.array(netlist.outputs[output])
    assert np.isin(bits // 2, netlist.latches[:, 0] // 2).all(), f"{output} is not a register"
    ends = (_after(steps, (), netlist, layers, renumbered) for steps in procedures)
    return [bool((literals[bits] == STALE).any()) for literals in ends]


def _after(steps, idle, netlist, layers, renumbered):
    """What is known of each flip-flop after the steps, by its literal."""
    nodes = np.full((netlist.size, 2), CLEAN, np.uint8)
    literals = nodes.reshape(-1)
    state, next_state = netlist.latches[:, 0] // 2, renumbered[netlist.latches[:, 1]]
    nodes[0], nodes[state] = _WITH_INVERSE[ZERO], STALE
    nodes[state[[name.startswith(idle) for name in netlist.state_names]]] = _WITH_INVERSE[ZERO]
    for clocks, given in steps:
        awaited = renumbered[netlist.outputs[clocks]] if isinstance(clocks, str) else None
        for bits in netlist.inputs.values():
            nodes[np.array(bits) // 2] = CLEAN
        for name, value in given.items():
            for n, literal in enumerate(netlist.inputs[name]):
                known = STALE if value is SECRET else ONE if value >> n & 1 else ZERO
                nodes[literal // 2] = _WITH_INVERSE[known]
        for _ in range(clocks if awaited is None else LONGEST_WAIT):
            for results, a, b in layers:
                known = np.maximum(literals.take(a), literals.take(b))
                nodes[results] = _WITH_INVERSE.take(known, axis=0)
            if awaited is not None and (literals[awaited] == ZERO).all():
                break
            nodes[state] = _WITH_INVERSE.take(literals.take(next_state), axis=0)
        else:
            assert awaited is None, f"{clocks} is not zero after {LONGEST_WAIT} clocks"
    return literals


def _layers(netlist):
    """The gates in groups that read only earlier groups, and each literal's new number.

    Gates are renumbered so that each group is a slice. Inputs and flip-flops keep their numbers.
    """
    gates, depths = netlist.gates, [0] * netlist.size
    for node, a, b in (gates // 2).tolist():
        depths[node] = 1 + max(depths[a], depths[b])
    new_node = np.argsort(np.argsort(depths, kind="stable"))
    new_literal = (2 * new_node[:, None] + [0, 1]).reshape(-1)
    operands = np.zeros((2, netlist.size), int)
    operands[:, new_node[gates[:, 0] // 2]] = new_literal[gates[:, 1:]].T
    slices = [slice(*ends) for ends in itertools.pairwise(np.cumsum(np.bincount(depths)))]
    return [(group, *operands[:, group]) for group in slices], new_literal
