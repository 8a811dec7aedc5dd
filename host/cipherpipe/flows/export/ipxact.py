"""The IP-XACT component: IEEE 1685-2009, with the bus definitions and the views that Vivado uses.

The schema fixes the order of every element's children.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cipherpipe import __version__
from cipherpipe.flows.export.subject import Subject
from cipherpipe.flows.export.verilog import Port

_NAMESPACES = {
    "xmlns:spirit": "http://www.spiritconsortium.org/XMLSchema/SPIRIT/1685-2009",
    "xmlns:xilinx": "http://www.xilinx.com",
}
_BUS_PORT = re.compile(r"([sm]_axil)_(\w+)|([sm]_\w+)_(t(?:valid|ready|data|keep|last|user))")
_RESETS = {"rst_i": "ACTIVE_HIGH", "aresetn": "ACTIVE_LOW"}
_INTERRUPTS = "irq", "irq_o"
_REGISTER_MAP, _REGISTER_BITS = "registers", 32
# Vivado's name for each view, and what it is for.
_VIEWS = {
    "xilinx_anylanguagesynthesis": "synthesis",
    "xilinx_anylanguagebehavioralsimulation": "simulation",
}
# Vivado offers an IP only for the families that it names.
_FAMILIES = """
    spartan7 artix7 artix7l kintex7 kintex7l virtex7 zynq kintexu virtexu
    artixuplus kintexuplus virtexuplus virtexuplusHBM zynquplus versal
""".split()  # noqa: SIM905
_FILE_TYPES = {".v": "verilogSource", ".vhd": "vhdlSource", ".c": "cSource", ".h": "cSource"}


@dataclass(frozen=True)
class _Interface:
    name: str
    library: str
    bus: str
    is_master: bool
    ports: dict[str, str]  # by their names in the bus's definition
    parameters: Mapping[str, str] = field(default_factory=dict)


def component(
    subject: Subject, ports: Sequence[Port], file_sets: Mapping[str, Sequence[str]], heading: str
) -> str:
    """The file set `design` is what is synthesised and simulated."""
    interfaces = list(_interfaces(subject, ports))
    spaces = [
        _tag("addressSpace", _name(each.name), _tag("range", "4G"), _tag("width", _REGISTER_BITS))
        for each in interfaces
        if each.bus == "aximm" and each.is_master
    ]
    root = _tag(
        "component",
        _tag("vendor", "cipherpipe"),
        _tag("library", "export"),
        _name(subject.name),
        _tag("version", ".".join(__version__.split(".")[:2])),
        _tag("busInterfaces", *map(_interface, interfaces)),
        *([_tag("addressSpaces", *spaces)] if spaces else []),
        *([_memory_maps(subject.registers)] if subject.registers else []),
        _tag("model", _views(subject.name), _tag("ports", *map(_port, ports))),
        _tag("fileSets", *(_file_set(*each) for each in file_sets.items())),
        _tag("description", " ".join(heading.split())),
        _tag("vendorExtensions", _for_vivado(subject)),
    )
    root.attrib |= _NAMESPACES
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _interfaces(subject: Subject, ports: Sequence[Port]) -> Iterator[_Interface]:
    buses: dict[str, dict[str, str]] = {}
    for port in ports:
        if match := _BUS_PORT.fullmatch(port.name):
            bus, signal = filter(None, match.groups())
            buses.setdefault(bus, {})[signal.upper()] = port.name
    for name, signals in buses.items():
        is_master = name.startswith("m_")
        if "TDATA" in signals:
            yield _Interface(name, "interface", "axis", is_master, signals)
        else:
            yield _Interface(
                name, "interface", "aximm", is_master, signals, {"PROTOCOL": "AXI4LITE"}
            )

    clock, names = subject.circuit.clock, [port.name for port in ports]
    (reset,) = (name for name in names if name in _RESETS)
    timed = {"ASSOCIATED_BUSIF": ":".join(buses)} if buses else {}
    timed["ASSOCIATED_RESET"] = reset
    yield _Interface(clock, "signal", "clock", False, {"CLK": clock}, timed)
    yield _Interface(reset, "signal", "reset", False, {"RST": reset}, {"POLARITY": _RESETS[reset]})
    for name in (name for name in names if name in _INTERRUPTS):
        level = {"SENSITIVITY": "LEVEL_HIGH"}
        yield _Interface(name, "signal", "interrupt", True, {"INTERRUPT": name}, level)


def _interface(interface: _Interface) -> Element:
    role = _tag("master" if interface.is_master else "slave")
    if interface.bus == "aximm" and interface.is_master:
        role.append(_tag("addressSpaceRef", addressSpaceRef=interface.name))
    elif interface.bus == "aximm":
        role.append(_tag("memoryMapRef", memoryMapRef=_REGISTER_MAP))
    maps = (
        _tag("portMap", _tag("logicalPort", _name(logical)), _tag("physicalPort", _name(port)))
        for logical, port in interface.ports.items()
    )
    prefix = f"BUSIFPARAM_VALUE.{interface.name.upper()}"
    parameters = [
        _tag("parameter", _name(name), _tag("value", value, id=f"{prefix}.{name}"))
        for name, value in interface.parameters.items()
    ]
    source = {"vendor": "xilinx.com", "library": interface.library}
    return _tag(
        "busInterface",
        _name(interface.name),
        _tag("busType", **source, name=interface.bus, version="1.0"),
        _tag("abstractionType", **source, name=f"{interface.bus}_rtl", version="1.0"),
        role,
        _tag("portMaps", *maps),
        *([_tag("parameters", *parameters)] if parameters else []),
    )


def _memory_maps(offsets: Mapping[str, int]) -> Element:
    size = _REGISTER_BITS
    registers = (
        _tag("register", _name(name), _tag("addressOffset", f"{offset:#04x}"), _tag("size", size))
        for name, offset in offsets.items()
    )
    block = _tag(
        "addressBlock",
        _name(_REGISTER_MAP),
        _tag("baseAddress", 0),
        _tag("range", 1 << max(offsets.values()).bit_length()),
        _tag("width", size),
        _tag("usage", "register"),
        *registers,
    )
    return _tag("memoryMaps", _tag("memoryMap", _name(_REGISTER_MAP), block))


def _views(module: str) -> Element:
    views = (
        _tag(
            "view",
            _name(name),
            _tag("envIdentifier", f":vivado.xilinx.com:{purpose}"),
            _tag("language", "verilog"),
            _tag("modelName", module),
            _tag("fileSetRef", _tag("localName", "design")),
        )
        for name, purpose in _VIEWS.items()
    )
    return _tag("views", *views)


def _port(port: Port) -> Element:
    wire = _tag("wire", _tag("direction", "in" if port.is_input else "out"))
    if port.range:
        wire.append(_tag("vector", _tag("left", port.high), _tag("right", port.low)))
    views = (_tag("viewNameRef", view) for view in _VIEWS)
    wire.append(_tag("wireTypeDefs", _tag("wireTypeDef", _tag("typeName", "wire"), *views)))
    return _tag("port", _name(port.name), wire)


def _file_set(name: str, files: Sequence[str]) -> Element:
    entries = (
        _tag("file", _name(file), _tag("fileType", _FILE_TYPES[file[file.rindex(".") :]]))
        for file in files
    )
    return _tag("fileSet", _name(name), *entries)


def _for_vivado(subject: Subject) -> Element:
    families = (_tag("xilinx:family", each, lifeCycle="Pre-Production") for each in _FAMILIES)
    return _tag(
        "xilinx:coreExtensions",
        _tag("xilinx:supportedFamilies", *families),
        _tag("xilinx:taxonomies", _tag("xilinx:taxonomy", "/UserIP")),
        _tag("xilinx:displayName", subject.name),
        _tag("xilinx:coreRevision", 1),
    )


def _name(name: str) -> Element:
    return _tag("name", name)


def _tag(tag: str, /, *content: Element | str | int, **attributes: str) -> Element:
    """Its attributes are in its own namespace, which is IP-XACT's unless it names another."""
    space, _, name = tag.rpartition(":")
    space = space or "spirit"
    element = Element(f"{space}:{name}", {f"{space}:{key}": it for key, it in attributes.items()})
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        else:
            element.text = str(item)
    return element
