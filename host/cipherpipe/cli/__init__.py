"""The `cipherpipe` command: its subcommands, and how it ends."""

import contextlib
import ctypes
import os
import resource
import sys

import click

from cipherpipe import __version__
from cipherpipe.cli import (
    bench,
    board_flows,
    cards,
    cluster,
    crypt,
    failures,
    flows,
    load,
    report,
    seal,
    volume,
)
from cipherpipe.cli.asic import asic
from cipherpipe.cli.explore import explore
from cipherpipe.cli.export import export
from cipherpipe.cli.keygen import keygen
from cipherpipe.cli.leakage import leakage
from cipherpipe.cli.messages import STDOUT, messages
from cipherpipe.cli.options import or_stream
from cipherpipe.cli.signals import signals
from cipherpipe.cli.sources import sources
from cipherpipe.device import device
from cipherpipe.errors import UsageError

_FILE_COMMANDS = *seal.COMMANDS, *crypt.COMMANDS, keygen
_CARD_COMMANDS = *cards.COMMANDS, load.load, bench.bench
_FLOW_COMMANDS = (
    *flows.COMMANDS,
    asic,
    leakage,
    explore,
    *board_flows.COMMANDS,
    report.report,
    sources,
    export,
)
_PR_SET_DUMPABLE = 4


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Keep messages out of the data, from before the first complaint about an option."""
        name, command, rest = super().resolve_command(ctx, args)
        inner, arguments = command, rest
        if command is volume.group and rest:
            inner, arguments = volume.group.commands.get(rest[0]), rest[1:]
        if inner and ctx.obj is messages:
            given = inner.make_context(
                name, list(arguments), ctx, resilient_parsing=True, ignore_unknown_options=True
            ).params
            if inner in _FILE_COMMANDS or (command is volume.group and "dst" in given):
                messages.keep_out_of(or_stream(given.get("dst"), STDOUT))
            elif given.get("as_json") or given.get("as_csv"):
                messages.keep_out_of(STDOUT)
        return name, command, rest


@click.group(
    cls=_Commands,
    commands=[*_FILE_COMMANDS, volume.group, *_CARD_COMMANDS, cluster.group, *_FLOW_COMMANDS],
    context_settings={"max_content_width": 100, "help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="cipherpipe %(version)s")
def cipherpipe() -> None:
    """Encrypt with pipelined FPGA ciphers, on a PCIe card or on its RTL under Verilator.

    To keep a file safe, use `seal`. `encrypt` matches `openssl enc`, and detects no tampering.

    \b
      cipherpipe seal --pass prompt -i plain -o plain.age
      cipherpipe unseal --pass prompt -i plain.age -o plain
      cipherpipe keygen -c aes-256-ctr -o my.key
      cipherpipe encrypt -c aes-256-ctr --pass file:my.key --iter 1 -i plain -o encrypted
      cipherpipe volume decrypt -i disk.luks --pass prompt -o disk.raw
      cipherpipe bench

    Exit status: 0 done, 1 bad data, 2 bad usage or key, 3 files or memory, 4 device.
    """


def main() -> None:
    _forbid_core_dumps()
    _occupy_closed_streams()
    # NumPy's OpenBLAS would start a thread for each CPU, and raises SIGINT if it cannot.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    messages.start()
    try:
        signals.listen()
        status = _run()
        signals.ignore()
    except BaseException:  # a library that is interrupted may raise something of its own
        if not signals.received:
            raise
        signals.ignore()
        device.close_all()  # the signal may have cut a closing short
        messages.report_error(f"stopped by {signals.received.name}")
        status = 128 + signals.received
    sys.exit(status)


def _run() -> int:
    try:
        return cipherpipe.main(prog_name="cipherpipe", standalone_mode=False, obj=messages) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        with contextlib.suppress(OSError):
            error.show()
        return UsageError.exit_status
    except Exception as error:
        if signals.received or not (failure := failures.describe(error)):
            raise
    message, status = failure
    messages.report_error(message)  # only here has the memory that the job held been freed
    return status


def _forbid_core_dumps() -> None:
    """Keys are all over Python's memory, and may be in the CPU's registers and our arguments."""
    # A limit on size is not enough, since it does not bind a collector such as systemd-coredump.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, ctypes.c_ulong(0))
    # Only the limit passes to the programs that we start, whose environment may hold a password.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _occupy_closed_streams() -> None:
    """Otherwise the next file opened would become standard output, and get the data."""
    for descriptor, wrong_way in ((0, os.O_WRONLY), (1, os.O_RDONLY), (2, os.O_RDONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, wrong_way)
