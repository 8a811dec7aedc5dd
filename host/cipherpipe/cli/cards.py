"""devices, info, designs, selftest, reset and doctor."""

from collections.abc import Sequence
from typing import Any

import click

from cipherpipe.card import Card
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.designs import catalogue, combinations
from cipherpipe.cli import options
from cipherpipe.cli.printing import in_words, print_json, print_table, print_text
from cipherpipe.cli.several_cards import each_card, each_finding
from cipherpipe.device.device import describe, peek, simulated_design
from cipherpipe.device.locate import Real, Simulated, in_slot, locate
from cipherpipe.errors import DeviceError
from cipherpipe.modes.suites import find_cipher_or_suite, find_suite
from cipherpipe.shell.checks.exam import Check, FailedExam
from cipherpipe.transport import pci
from cipherpipe.transport.xdma import BusyCard

_DEVICE_KEYS = ("device", "source", "pci_address", "board", "design", "problem")


@click.command(short_help="List the cards in this machine, and the simulated one.")
@options.as_json
def devices(as_json: bool) -> None:
    """List the cards in this machine, and the simulated one. It disturbs none of them."""
    found = [_device_entry(in_slot(slot)) for slot in pci.find_slots()]
    _print_entries([*found, _device_entry(Simulated(None))], _DEVICE_KEYS, as_json)


@click.command(short_help="Show the design that a card holds.")
@options.device
@options.as_json
@each_card
def info(device: str | None, as_json: bool) -> None:
    """Show the design that a card holds, as its registers give it. A busy card is not disturbed.

    A card that is free is checked against known answers, and one that fails them exits 4.
    """
    place = locate(device)
    try:
        with Card(place.name) as card:
            facts = card.info()
    except BusyCard:
        assert isinstance(place, Real)
        facts = describe(place, peek(place))
    if as_json:
        print_json(facts)
    else:
        if further := [part["name"] for part in facts.pop("further")]:
            facts["also_holds"] = further
        print_table([(key.replace("_", " "), in_words(value)) for key, value in facts.items()])


@click.command(short_help="List the catalogue of designs.")
@click.argument("cipher", required=False)
@options.as_json
def designs(cipher: str | None, as_json: bool) -> None:
    """List the catalogue of designs, or those of one cipher, such as aes or aes-256-ctr.

    Wherever a design is named, -uN, -sN, -xN and -wN after it change its Unroll, Stages, lane
    count and bus width: aes-mixed-s3-x2-w256. -keyN leaves it one key size: klein-1clock-key80.
    -kN gives it N key slots. -noxts, -nocbc, -nocfb and -noofb leave out a mode, and + joins
    several ciphers in one image.
    """
    found = [*catalogue().values(), *combinations().values()]
    if cipher is not None:
        wanted = find_cipher_or_suite(cipher)
        found = [
            each
            for each in catalogue().values()
            if each.cipher is getattr(wanted, "cipher", wanted)
        ]
    columns = ("name", "rounds", "unroll", "stages", "lanes", "bus_bits", "key_bits", "decrypt")
    entries = [design.describe() for design in found]
    if as_json:
        print_json(entries)
        return
    _print_entries(
        [each for each in entries if not each["further"]], [*columns, "modes", "security"], False
    )
    if several := [design for design in found if design.further]:
        rows = ([each.name, " + ".join(part.name for part in each.parts)] for each in several)
        print_text("")
        print_table([["name", "holds"], *rows])


@click.command(short_help="Check a card against known answers.")
@options.device
@click.option(
    "-c",
    "--cipher",
    metavar="CIPHER",
    help="Test the design that would serve this cipher. [default: the one that the card holds]",
)
@options.as_json
@each_card
def selftest(device: str | None, cipher: str | None, as_json: bool) -> None:
    """Check every key size, mode and direction of a card's design against known answers."""
    name = None if cipher is None else find_suite(cipher).name
    place = locate(device, or_simulated=False)
    try:
        with Card(place.name) as card:
            checks, design = card.run(lambda link: (link.examine(), link.identity.design), name)
    except FailedExam as failure:
        _print_checks(place.name, failure.design, failure.checks, as_json)
        raise
    _print_checks(place.name, design, checks, as_json)


@click.command(short_help="Reset a card and erase its keys.")
@options.device
@options.as_json
@each_card
def reset(device: str | None, as_json: bool) -> None:
    """Reset a card's data path and overwrite its keys and payload, at once."""
    with Card(name := locate(device, or_simulated=False).name) as card:
        design = card.info()["design"]  # opening the card has reset it
    if as_json:
        print_json({"device": name, "design": design, "reset": True})
    else:
        print_text(f"{design} on {name} is reset and zeroised")


@click.command(short_help="Find out why a card does not work, and what to do.")
@options.device
@options.as_json
def doctor(device: str | None, as_json: bool) -> None:
    """Check the driver and every card, and give the fix for each problem.

    A card that is free is reset and tested against known answers. A busy one is not disturbed.

    Exit status 4 means that it found a problem; a warning alone leaves it 0.
    """
    from cipherpipe.manage.doctor import examine  # here, so that the other commands start no slower

    findings = each_finding(examine, device)
    problems = [finding.code for finding in findings if finding.level == "problem"]
    if as_json:
        print_json({"healthy": not problems, "findings": [each._asdict() for each in findings]})
    else:
        for finding in findings:
            print_text(f"{finding.level:<8} {finding.message}")
            if finding.fix:
                print_text(f"  fix:   {finding.fix}")
    if problems:
        raise DeviceError(f"not ready: {', '.join(dict.fromkeys(problems))}")


COMMANDS = (devices, info, designs, selftest, reset, doctor)


def _print_checks(device: str, design: Design, checks: list[Check], as_json: bool) -> None:
    passed = all(check.passed for check in checks)
    if as_json:
        found = [check._asdict() for check in checks]
        print_json({"device": device, "design": design.name, "passed": passed, "checks": found})
    else:
        print_table([("ok" if check.passed else "FAILED", check.name) for check in checks])
        if passed:
            print_text(f"{design.name} on {device} passed all {len(checks)} checks")


def _device_entry(place: Real | Simulated) -> dict[str, Any]:
    entry: dict[str, Any] = dict.fromkeys(_DEVICE_KEYS) | {"device": place.name}
    if isinstance(place, Simulated):
        return entry | {"source": "simulation", "design": simulated_design(place).name}
    entry |= {"source": "card", "pci_address": place.address}
    try:
        identity = peek(place)
    except DeviceError as error:
        return entry | {"problem": str(error)}
    return entry | {"board": identity.board, "design": identity.design.name}


def _print_entries(entries: list[dict[str, Any]], keys: Sequence[str], as_json: bool) -> None:
    if as_json:
        print_json(entries)
    else:
        heading = [key.replace("_", " ").replace("pci", "PCI") for key in keys]
        print_table([heading, *([entry[key] for key in keys] for entry in entries)])
