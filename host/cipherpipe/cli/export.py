"""export."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.designs import default_design, find_design
from cipherpipe.catalogue.peripheral import BUSES
from cipherpipe.cli.flows import WORDS
from cipherpipe.cli.printing import print_json, print_text
from cipherpipe.cli.signals import signals
from cipherpipe.errors import UsageError
from cipherpipe.files.destination import make_folder

log = logging.getLogger(__name__)

_USUAL_BUS = "axil"


def _folder(_ctx: click.Context, _param: click.Parameter, given: str) -> Path:
    if not given:  # as from a variable that is not set, which Path would take for "."
        raise click.BadParameter("it is empty")
    return Path(given)


@click.command(short_help="Write a design as Verilog-2005, with VHDL, IP-XACT and a bench.")
@click.argument("name", metavar="DESIGN")
@click.option("-o", "--output", "folder", metavar="DIR", required=True, callback=_folder)
@click.option(
    "--wrapper",
    type=click.Choice(["core", "axis", "mmio"], case_sensitive=False),
    default="core",
    show_default=True,
    help="The bare core, its AXI-Stream wrapper, or ChaCha20-Poly1305 as a peripheral.",
)
@click.option(
    "--bus",
    type=click.Choice(list(BUSES), case_sensitive=False),
    help=f"The peripheral's. [default: {_USUAL_BUS}]",
)
@click.option("--parameters", **WORDS, help="Any that DESIGN does not set, each as NAME=INTEGER.")
@click.option("--force", is_flag=True, help="Overwrite files in DIR that differ from the export's.")
@click.option("--json", "as_json", is_flag=True, help="Describe the export as JSON.")
def export(
    name: str,
    folder: Path,
    wrapper: str,
    bus: str | None,
    parameters: Sequence[str],
    force: bool,
    as_json: bool,
) -> None:
    """Write DESIGN into DIR for tools that cannot read its SystemVerilog, and list the files.

    A cipher's name stands for its usual design. DIR/README.md has the ports, and how to run the
    bench.

    \b
      cipherpipe export serpent-mixed-lean -o serpent
      cipherpipe export aes-gcm --wrapper axis -o gcm
      cipherpipe export chacha20-poly1305 --wrapper mmio --bus wishbone -o peripheral
    """
    from cipherpipe.flows.export import axis, cores, peripheral
    from cipherpipe.flows.export.contents import contents
    from cipherpipe.flows.export.folder import write_files

    if bus and wrapper != "mmio":
        raise UsageError("--bus is for the peripheral: add --wrapper mmio")
    cipher = ciphers().get(name.strip().lower())
    design = default_design(cipher) if cipher else find_design(name)
    if wrapper == "mmio":
        bus = bus or _USUAL_BUS
        subject = peripheral.on_bus(design, bus, parameters)
        if not cipher:
            log.warning("the peripheral has one shape, with one round: it is not %s", design.name)
    elif wrapper == "axis":
        subject = axis.wrapped(design, parameters)
    else:
        subject = cores.bare_core(design, parameters)

    make_folder(folder)
    made = contents(subject)
    write_files(folder, made.files, force=force, when_written=signals.ignore)
    paths = [str(folder / file) for file in made.files]
    if not as_json:
        print_text("\n".join(paths))
        return
    circuit = subject.circuit
    print_json(
        {
            "schema": 1,
            "cipher": design.cipher.name,
            "design": None if bus else design.name,
            "wrapper": wrapper,
            "bus": bus,
            "module": subject.name,
            "top": circuit.top,
            "parameters": {key: int(value) for key, value in circuit.parameters.items()},
            "rtl_hash": circuit.rtl_hash,
            "ports": [asdict(port) for port in made.ports],
            "files": paths,
        }
    )
