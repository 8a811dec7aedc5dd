"""A design in its AXI-Stream wrapper, as a subject to export."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.wrappers import Fault, Part
from cipherpipe.flows.export.cases import (
    Case,
    cases_of,
    stored_case,
    usual_cases,
    vector_cases,
    with_whole_iv,
)
from cipherpipe.flows.export.subject import (
    Subject,
    chosen_parameters,
    module_name,
    with_named_slots,
)
from cipherpipe.modes.suites import suites_in
from cipherpipe.modes.task import Suite

_AEAD_PARAMETERS = {"PassAad": range(2), "LengthBits": range(8, 36)}
_SHORTENED_BY = 3  # bytes, so that a message's last beat is partial
_SLOTS = (
    "A key's slot is `s_key_tuser{}`. A message's is `s_axis_tuser{}` with its first beat, and "
    "comes out again as `m_axis_tuser{}`. A message for an empty slot is refused. So is a key "
    "whose size, or need of the inverse cipher, is unlike another slot's. A key of 0 bytes empties "
    "its slot."
)


def wrapped(design: Design, parameters: Sequence[str]) -> Subject:
    design = with_named_slots(design)
    circuit = wrappers.circuit(design)
    is_aead = circuit.top == wrappers.AEAD_TOP
    chosen = chosen_parameters(parameters, _AEAD_PARAMETERS if is_aead else {})
    cases = usual_cases(design) if is_aead else [_keyed(design, c) for c in _cipher_cases(design)]
    if design.core.is_stream:
        cases = [*map(with_whole_iv, cases)]
    if bits := chosen.get("LengthBits"):
        cases = [case for case in cases if len(case.record.data) < 2**bits]
    key_shift, in_shift, out_shift = shifts = wrappers.SLOT_SHIFTS[circuit.top]
    fields = (f"[{shift + 4}:{shift}]" for shift in shifts)
    return Subject(
        module_name(design.name, "axis", chosen=chosen),
        f"{design.name}, between AXI-Stream ports",
        design,
        replace(circuit, parameters={**circuit.parameters, **chosen}),
        "axi-stream.md",
        ["axis", "axis_aead" if is_aead else "axis_cipher"],
        cases,
        {
            "BeatBytes": design.lanes * design.cipher.block_bytes,
            "PassAad": chosen.get("PassAad", 0),
            "KeySlotShift": key_shift,
            "InSlotShift": in_shift,
            "OutSlotShift": out_shift,
            "FaultForged": Fault.FORGED,
            **{f"Part{part.name.title()}": part for part in Part},
        },
        slots=_SLOTS.format(*fields) if design.slots > 1 else "",
    )


def _cipher_cases(design: Design) -> Iterator[Case]:
    """The bare core's cases, and then every further mode under the largest key."""
    usual, suites = usual_cases(design), suites_in(design, max(design.key_bits))
    yield from usual
    tried = {case.record.task.suite for case in usual}
    for suite in suites:
        if suite not in tried and not suite.lacking_in(design, False):
            # The vector of XTS has two equal keys, which the wrapper refuses.
            yield from (c for c in _mode_cases(design, suite) if suite.mode.keys == 1 or c.digest)

    if suites[-1].unit_bytes == 1:
        whole = next(vector_cases(suites[-1], has_inverse=False))
        record = whole.record._replace(data=whole.record.data[:-_SHORTENED_BY])
        yield Case(f"{whole.title}, cut short", record, (whole.wanted or b"")[:-_SHORTENED_BY])


def _mode_cases(design: Design, suite: Suite) -> Iterator[Case]:
    """Only a mode that is its own witness has answers stored for the usual lengths."""
    if suite.mode.witness(suite) is suite:
        yield from cases_of(suite, has_inverse=design.decrypt, is_largest=True)
    else:
        yield from vector_cases(suite, has_inverse=design.decrypt)
        yield from map(stored_case, suite.mode.questions(design, suite, every_copy=False))


def _keyed(design: Design, case: Case) -> Case:
    task = case.record.task
    suite, mode = task.suite, task.suite.mode
    code = {} if design.core.is_stream else {"mode": mode.name}
    user = wrappers.key_user(suite.key_bits // 8, decrypt=task.decrypt, **code)
    return case.set(key_user=user, keys=mode.keys)
