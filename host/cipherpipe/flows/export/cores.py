"""A design's bare core, as a subject to export."""

from collections.abc import Sequence
from dataclasses import replace

from cipherpipe.catalogue import rtl
from cipherpipe.catalogue.circuits import Circuit, circuit_with_block_ports
from cipherpipe.catalogue.design import Design
from cipherpipe.flows.asic.stream_clocks import stated_clocks
from cipherpipe.flows.export.cases import usual_cases, with_whole_iv
from cipherpipe.flows.export.subject import (
    Subject,
    chosen_parameters,
    module_name,
    with_named_slots,
)

# A core with one key slot ignores these bits of its inputs, so its export does not have them.
_SLOT_PORTS = {"key_slot_i": range(5), "slot_i": range(5)}
_SLOT_IN_A_JOB = {"job_i": range(259, 265)}

_BLOCK_SLOTS = (
    "`key_slot_i` goes with `key_load_i`, and `slot_i` with each block. `ready_o` is low for an "
    "empty or loading slot. Load a slot only while none of its blocks is in flight. A load of "
    "another key size or direction needs an idle core, and empties the other slots."
)
_JOB_SLOTS = (
    "Each job still brings its whole key, which is scheduled only if its slot does not hold it. "
    "`job_i[264]` is 1 if `job_i[263:259]` names that slot, and 0 leaves the choice to the core."
)


def bare_core(design: Design, parameters: Sequence[str]) -> Subject:
    design = with_named_slots(design)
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
        word_bytes = design.lanes * design.cipher.block_bytes
        aead = subject("export.md#a-bare-aead", "aead", WordBytes=word_bytes)
        if design.slots > 1:
            return replace(aead, slots=_JOB_SLOTS)
        return replace(aead, left_out=_SLOT_IN_A_JOB)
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
    if design.slots > 1:
        block = replace(block, slots=_BLOCK_SLOTS)
    else:
        left_out = _SLOT_PORTS if core.max_slots > 1 else {}
        block = replace(block, drivers=["one_slot", "block"], left_out=left_out)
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
