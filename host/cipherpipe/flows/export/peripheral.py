"""The ChaCha20-Poly1305 peripheral on one of its buses, as a subject to export."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cipherpipe.catalogue import peripheral
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import default_design
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import HW
from cipherpipe.flows.export.cases import usual_cases
from cipherpipe.flows.export.subject import Subject, chosen_parameters, module_name

_DRIVER = HW / "peripheral" / "driver"
_CONSTANT = re.compile(r"\b(CP_\w+) (?:= )?(0x[0-9A-F]+|\d+)")
_LEGAL = {
    "axil": {"Protection": range(8)},
    "wishbone": {},
    "tlul": {"SourceBits": range(1, 33), "SizeBits": range(2, 9)},
}


def on_bus(design: Design, bus: str, parameters: Sequence[str]) -> Subject:
    """The design only names the cipher, since the peripheral has one shape."""
    circuit, cipher = peripheral.circuit(bus), design.cipher
    if design.further or cipher.folder not in {path.parent for path in circuit.sources}:
        raise UsageError(
            f"only chacha20-poly1305 is built as a peripheral: for {design.name}, "
            "use --wrapper core or axis"
        )
    design = default_design(cipher)
    chosen = chosen_parameters(parameters, _LEGAL[bus])
    header = (_DRIVER / "cp_peripheral_registers.h").read_text()
    constants = {name: int(value, 0) for name, value in _CONSTANT.findall(header)}
    return Subject(
        module_name(cipher.name, bus, chosen=chosen),
        f"the {cipher.title} peripheral on {peripheral.BUSES[bus]}",
        design,
        replace(circuit, parameters=chosen),
        "peripheral.md",
        ["peripheral", bus],
        [
            replace(case, title=f"{case.title}, by the {way}").set(by_master_port=number)
            for case in usual_cases(design)
            for number, way in enumerate(("registers", "master port"))
        ],
        constants,
        registers={
            name.removeprefix("CP_REG_").lower(): offset
            for name, offset in constants.items()
            if name.startswith("CP_REG_")
        },
        software=sorted(_DRIVER.glob("*.[ch]")),
    )
