"""Which card to reprogram, and which board it is."""

import contextlib
from dataclasses import dataclass

from cipherpipe.catalogue.boards import Board, boards, find_board
from cipherpipe.device.device import peek
from cipherpipe.device.locate import Real, Simulated, device_name, in_slot, locate, named_address
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.shell.identity import Identity
from cipherpipe.transport import pci


@dataclass(frozen=True)
class Target:
    board: Board
    address: str | None = None  # None: wherever the card turns up
    card: Real | None = None  # None: it is not on the bus
    identity: Identity | None = None  # None: it holds no design that we can read
    vfio: bool = False  # it is bound to vfio-pci, or is to be

    @property
    def driver(self) -> str:
        """The one that is to have the card after a swap."""
        has_only_vfio = pci.has_vfio_driver() and not pci.has_xilinx_driver()
        return pci.VFIO_DRIVER if self.vfio or has_only_vfio else pci.DRIVER


def find_target(device: str | None, board_name: str | None) -> Simulated | Target:
    """With a board named, the card may be missing from the bus, as a blank FPGA is."""
    name = device_name(device)
    board = None if board_name is None else find_board(board_name)
    address, is_vfio = named_address(name)
    if board and address and address not in pci.addresses():
        return Target(board, address, vfio=is_vfio)
    if board and name.lower() == "auto" and not pci.find_slots():
        if others := pci.other_fpgas():
            raise DeviceError(
                f"an FPGA with other PCI ids is at {', '.join(others)}, and must leave the bus "
                "before it is programmed: name it with --device"
            )
        return Target(board)
    place = locate(name, or_simulated=False)
    if isinstance(place, Real):
        return target_at(place, board)
    if board:
        raise UsageError("--board is for a real card, not the simulated one")
    return place


def target_at(card: Real, named: Board | None) -> Target:
    if card.address is None:
        raise DeviceError(
            f"sysfs shows no PCI device behind {card.name}, so it cannot be reprogrammed: "
            "see `cipherpipe devices`"
        )
    identity = None
    with contextlib.suppress(DeviceError):
        identity = peek(in_slot(pci.slot_at(card.address)) if card.vfio else card)
    stated = boards().get(identity.board or "") if identity else None
    if named and stated and named != stated:
        raise UsageError(f"{card.name} says that it is the board {stated.name}, not {named.name}")
    by_ids = pci.boards_like(card.address)
    if board := named or stated or (by_ids[0] if len(by_ids) == 1 else None):
        return Target(board, card.address, card, identity, card.vfio)
    raise UsageError(
        f"nothing tells which board {card.name} is: add --board with one of {', '.join(boards())}"
    )
