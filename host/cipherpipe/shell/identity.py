"""What a card says it is. Reading this changes nothing, and needs no lock on the card."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cipherpipe.catalogue.boards import boards
from cipherpipe.catalogue.ciphers import OPTIONAL_MODES
from cipherpipe.catalogue.design import Design, mode_bits
from cipherpipe.catalogue.designs import (
    MOST_CIPHERS,
    catalogue,
    combinations,
    from_parameters,
    together,
)
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.modes.mode import Operation
from cipherpipe.modes.suites import MODES, suites_of
from cipherpipe.shell import registers
from cipherpipe.shell.registers import Field, Register
from cipherpipe.transport.base import ALL_ONES, DeadCard, RegisterReader

# By the index of a key size, whatever that size is in the cipher.
_TIMING_FIELDS = (
    (registers.TIMING_128_LATENCY, registers.TIMING_128_KEY_CLOCKS),
    (registers.TIMING_192_LATENCY, registers.TIMING_192_KEY_CLOCKS),
    (registers.TIMING_256_LATENCY, registers.TIMING_256_KEY_CLOCKS),
)
_PARAMETERS = {
    "Cipher": registers.CIPHER_CODE,
    "Core": registers.PIPELINE_CORE,
    "KeySizes": registers.CIPHER_KEY_SIZES,
    "Decrypt": registers.CIPHER_DECRYPT,
    "Unroll": registers.PIPELINE_UNROLL,
    "Stages": registers.PIPELINE_STAGES,
    "Lanes": registers.PIPELINE_LANES,
    "BusWidth": registers.WIDTHS_BUS_BITS,
}
_FURTHER_AT, _BANK_BYTES = 0x100, 0x40  # the registers of an image's further ciphers
_LAST_OF_VERSION_1 = Operation.OPEN


class ForeignDesign(DeviceError):
    pass


class UnsupportedDesign(DeviceError):
    """A cipherpipe shell, of another release than this."""


class Timing(NamedTuple):
    """The core's own constants, in core clocks."""

    latency: int
    key_setup: int


@dataclass(frozen=True)
class Identity:
    design: Design
    protocol: int
    board_code: int
    build_id: int
    bus_khz: int
    core_khz: int
    # These two are of the image's first cipher.
    timing: dict[int, Timing]  # by key bits
    operations: frozenset[Operation]  # those that it can do, and this host knows
    nonces_and_tags: bool = False  # one of its ciphers takes other lengths of both

    @property
    def board(self) -> str | None:
        if not self.board_code:
            return None
        names = {board.code: name for name, board in boards().items()}
        return names.get(self.board_code, f"board-{self.board_code}")

    def match(self, design: Design) -> Design | None:
        """Which of the meanings of that design's name the card holds, if any."""
        named = next((d for d in stand_ins(design, self.board) if d.names(self.design)), None)
        if named and (named.lanes, named.slots) != (self.design.lanes, self.design.slots):
            named = named.as_released()
        return named and replace(named, optional_modes=self.design.optional_modes)

    def describe(self) -> dict[str, Any]:
        design = self.design.describe()
        return {
            "design": design.pop("name"),
            **design,
            "latency_cycles": {str(bits): t.latency for bits, t in self.timing.items()},
            "key_setup_cycles": {str(bits): t.key_setup for bits, t in self.timing.items()},
            "board": self.board,
            "bus_mhz": self.bus_khz / 1000 or None,
            "core_mhz": self.core_khz / 1000 or None,
            "protocol": self.protocol,
            "operations": [operation.name.lower() for operation in sorted(self.operations)],
            "build_id": f"{self.build_id:08x}",
        }


def stand_ins(design: Design, board: str | None) -> list[Design]:
    """What a name means on a board: the design, and for <cipher>-mixed the board's own as well."""
    own = (combinations() if design.further else catalogue()).get(f"{design.name}-{board}")
    return [design, own] if own else [design]


def read_field(card: RegisterReader, field: Field, bank: int = 0) -> int:
    """No register with fields ever reads all ones, so that means the card is gone."""
    value = card.read_register(bank + field.register)
    if value == ALL_ONES:
        raise DeadCard(card.name)
    return value >> field.lsb & (1 << field.bits) - 1


def read_identity(card: RegisterReader) -> Identity:
    def read(field: Field) -> int:
        return read_field(card, field)

    magic = read(Field(Register.MAGIC, 0, 32))
    if magic != registers.EXPECTED_MAGIC_VALUE:
        raise ForeignDesign(
            f"{card.name} holds a bitstream that is not cipherpipe's (its first register reads "
            f"{magic:#010x}): program it with `cipherpipe load`"
        )
    protocol = read(registers.VERSION_PROTOCOL)
    if protocol != registers.EXPECTED_VERSION_PROTOCOL:
        raise UnsupportedDesign(
            f"{card.name} speaks protocol {protocol}, and this cipherpipe "
            f"{registers.EXPECTED_VERSION_PROTOCOL}: upgrade cipherpipe, or load a matching image"
        )
    first, further = _read_part(card, 0), []
    if read(registers.CAPABILITIES_SEVERAL_CIPHERS):
        count = min(read(registers.RESOURCES_FURTHER_CIPHERS), MOST_CIPHERS)
        further = [_read_part(card, _FURTHER_AT + n * _BANK_BYTES) for n in range(count)]
    try:
        design = together([part.design for part in (first, *further)])
    except UsageError as error:
        raise UnsupportedDesign(f"{card.name} states a design that cannot be: {error}") from None
    return Identity(
        design,
        protocol,
        board_code=read(registers.BOARD_CODE),
        build_id=card.read_register(Register.BUILD_ID),
        bus_khz=card.read_register(Register.BUS_KHZ),
        core_khz=card.read_register(Register.CORE_KHZ),
        timing=first.timing,
        operations=first.operations,
        nonces_and_tags=any(part.nonces_and_tags for part in (first, *further)),
    )


class _Part(NamedTuple):
    design: Design
    timing: dict[int, Timing]
    operations: frozenset[Operation]
    nonces_and_tags: bool


def _read_part(card: RegisterReader, bank: int) -> _Part:
    """One of the image's ciphers, whose registers lie so much further on than the first one's."""

    def read(field: Field) -> int:
        return read_field(card, field, bank)

    parameters = {name: read(field) for name, field in _PARAMETERS.items()}
    if read(registers.CAPABILITIES_KEY_SLOTS):
        parameters["Slots"] = read(registers.RESOURCES_KEY_SLOTS)
    stated = read(registers.CAPABILITIES_OPERATIONS)
    modes = (name for name in OPTIONAL_MODES if stated >> MODES[name].operation(False) & 1)
    if not (design := from_parameters(parameters | {"Modes": mode_bits(modes)})):
        number, core = parameters["Cipher"], parameters["Core"]
        which = f"{number}, core {core}" if core else number
        raise UnsupportedDesign(
            f"{card.name} holds a cipher (number {which}) that this cipherpipe does not know: "
            "upgrade cipherpipe, or load another image"
        )
    if not (design.unroll and design.lanes and design.bus_bits):
        raise UnsupportedDesign(
            f"{card.name} states a design with no rounds, lanes or bus: load another image"
        )
    if unknown := set(design.key_bits) - set(design.cipher.key_bits_of(design.core)):
        raise UnsupportedDesign(
            f"{card.name} states {min(unknown)}-bit keys, which this cipherpipe does not know of "
            f"in that {design.cipher.name} core: upgrade cipherpipe, or load another image"
        )
    if design.slots > design.core.max_slots:
        raise UnsupportedDesign(
            f"{card.name} states {design.slots} key slots, more than this cipherpipe knows of in "
            f"{design.cipher.name}: upgrade cipherpipe, or load another image"
        )
    timing = {
        bits: Timing(*map(read, _TIMING_FIELDS[design.cipher.key(bits).index]))
        for bits in design.key_bits
    }
    nonces_and_tags = bool(read(registers.CAPABILITIES_NONCES_AND_TAGS))
    return _Part(design, timing, _operations(design, stated), nonces_and_tags)


def _operations(design: Design, stated: int) -> frozenset[Operation]:
    """An image that states none is older than the capabilities register."""
    if stated:
        return frozenset(operation for operation in Operation if stated >> operation & 1)
    operations = {Operation.SYNC}
    for suite in suites_of(design.cipher, max(design.key_bits)):
        for decrypt in (False, True):
            if design.decrypt or not suite.mode.needs_inverse(decrypt):
                operations.add(suite.mode.operation(decrypt))
        if suite.mode.generating(suite):
            operations.add(Operation.GENERATE)
    return frozenset(each for each in operations if each <= _LAST_OF_VERSION_1)
