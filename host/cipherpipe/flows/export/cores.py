"""A design's bare core, as a subject to export."""

from collections.abc import Sequence
from dataclasses import replace

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.circuits import Circuit, circuit_with_block_ports
from cipherpipe.catalogue.design import Design
from cipherpipe.flows.asic.stream_clocks import stated_clocks
from cipherpipe.flows.export.cases import usual_cases, with_whole_iv
from cipherpipe.flows.export.subject import Subject, chosen_parameters, module_name


def bare_core(design: Design, parameters: Sequence[str]) -> Subject:
    circuit, core = circuit_with_block_ports(design), design.core
    if core.word_top:  # the adapter round it is for the shell
        circuit = Circuit(core.word_top, rtl.word_core_sources(design), design.core_parameters)
    chosen = chosen_parameters(parameters, {"Resumable": range(2)} if core.is_resumable else {})
    circuit = replace(circuit, parameters={**circuit.parameters, **chosen})
    title, cases = f"{design.name}, the bare core", usual_cases(design)

    def subject(page: str, driver: str, **constants: int) -> Subject:
        name = module_name(design.name, chosen=chosen)
        return Subject(name, title, design, circuit, page, [driver], cases, constants)

    has_tag = cases[0].record.task.suite.mode.tag_bytes
    if has_tag and core.is_stream:  # its text goes into its state, by ports of its own
        return subject(f"ciphers/{design.cipher.name}.md", design.cipher.name)
    if has_tag:
        return subject(
            "export.md#a-bare-aead", "aead", WordBytes=design.lanes * design.cipher.block_bytes
        )
    if core.is_stream:
        stream = subject(
            "stream-cores.md", "stream", WordBits=design.word_bits, HighBitFirst=core.msb_first
        )
        setup = {bits: clocks.setup for bits, clocks in stated_clocks(design).items()}
        return _timed(replace(stream, cases=[*map(with_whole_iv, cases)]), setup_clocks=setup)
    if core.word_top:
        return subject("compact.md", "compact", BlockBits=design.cipher.block_bits)

    page = "low-latency.md" if core.is_low_latency else "cores.md"
    block = subject(page, "block", WordBits=design.lanes * design.cipher.block_bits)
    if core.is_low_latency:
        stated = dict.fromkeys(design.key_bits, (design.passes, 1))
    else:
        stated = dict(stated_clocks(design))
    latency, key_clocks = ({bits: both[n] for bits, both in stated.items()} for n in range(2))
    return _timed(block, latency=latency, key_clocks=key_clocks)


def _timed(subject: Subject, **clocks: dict[int, int]) -> Subject:
    """Verilog has no packages to ask for these, so README.md has them and the bench checks them."""
    cases = [
        case.set(**{name: each[case.record.task.suite.key_bits] for name, each in clocks.items()})
        for case in subject.cases
    ]
    return replace(subject, cases=cases, clocks=clocks)
