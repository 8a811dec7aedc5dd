"""Models of the cipher cores."""

import json
from dataclasses import replace

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.designs import catalogue
from formal.model import FORMAL, HELPERS, Model, case, yosys
from support.core_designs import deepest, distinct, lean, smallest_cores, unrolled


def cases(quick, others=()):
    """A test's parameters for these designs. The others are left to `make formal`."""
    return [case(each, id=each.name, quick=each in quick) for each in distinct([*quick, *others])]


def ends_of_the_range():
    """Cases for the checks that walk a whole core's netlist: each core folded and unrolled."""
    for smallest in smallest_cores():
        others = smallest, unrolled(deepest(smallest)), deepest(unrolled(lean(smallest)))
        yield from cases([deepest(smallest)], others)


def low_latency_cores():
    """Cases for the same checks. A two-clock encryptor has the most kinds of register."""
    named = [design for design in catalogue().values() if design.core.is_low_latency]
    return cases([design for design in named if design.passes == 2 and not design.decrypt], named)


def serial_cores():
    """Cases for the same checks, and for the proof of timing."""
    named = [design for design in catalogue().values() if design.core.is_serial]
    return cases([catalogue()["aes-compact-tower"], catalogue()["present-compact"]], named)


def bare_core(design, **parameters):
    return Model(design.core.top, rtl.core_sources(design), design.core_parameters | parameters)


def core_in(wrapper, design, free_wires=()):
    """The core inside a wrapper from cores/. Its rounds are left out, and may give anything."""
    sources = rtl.core_sources(design)
    return Model(
        wrapper,
        [*sources, *HELPERS, FORMAL / "cores" / f"{wrapper}.sv"],
        design.core_parameters | {"BlockBits": design.cipher.block_bits},
        {"CORE": design.core.top, "CORE_PKG": design.core.package},
        free_modules=[path.stem for path in sources if path.stem.endswith("_round")],
        free_wires=free_wires,
    )


def serial_core_timing(design):
    """The core inside that wrapper. AES's S-boxes are left out, and may give anything."""
    core, sources = design.core, rtl.core_sources(design)
    values = design.core_parameters.items()
    settings = ",".join(f".{name}({value})" for name, value in values)

    def by_size(clocks):
        return sum(count << 8 * design.cipher.key(bits).index for bits, count in clocks.items())

    return Model(
        "serial_core_timing",
        [*sources, *HELPERS, FORMAL / "cores" / "serial_core_timing.sv"],
        {
            "KeySizes": design.shell_parameters["KeySizes"],
            "BlockBits": design.cipher.block_bits,
            "BlockClocks": by_size(core.block_clocks),
            "KeyClocks": by_size(core.key_clocks),
        },
        {"CORE": f"{core.top}#({settings})"},
        free_modules=[path.stem for path in sources if path.stem.endswith("_sub_word")],
    )


def core_constants(design, folder):
    """key_size, key_clocks and latency of the largest key, as the core states them."""
    core, bits = design.core, design.key_bits[-1]
    key_size = design.cipher.key(bits).index
    if core.is_low_latency:
        return {"key_size": key_size, "key_clocks": 1, "latency": design.passes}
    if core.is_serial:
        key_clocks, latency = core.key_clocks[bits], core.block_clocks[bits]
        return {"key_size": key_size, "key_clocks": key_clocks, "latency": latency}
    model = core_in("core_constants", design)
    shape = {key: model.parameters[key] for key in ("KeySizes", "Unroll", "Stages")}
    return constant_outputs(replace(model, parameters=shape, free_modules=()), folder)


def constant_outputs(model, folder):
    yosys([*model.read(folder), "opt_clean", "write_json constants.json"], folder)
    ports = json.loads((folder / "constants.json").read_text())["modules"][model.top]["ports"]
    return {
        port.removesuffix("_o"): int("".join(reversed(wire["bits"])), 2)
        for port, wire in ports.items()
    }
