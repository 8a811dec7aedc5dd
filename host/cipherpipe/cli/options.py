"""Options that several commands take."""

import re
from collections.abc import Callable

import click

from cipherpipe.cli.tracing import traceable
from cipherpipe.modes.suites import find_suite, suites
from cipherpipe.modes.task import Suite

Command = Callable[..., None]

NO_CIPHER = "no cipher was given: add -c CIPHER, such as -c aes-256-ctr"

_SIZE = re.compile(r"(?:(0x[0-9a-f]{1,32})|([0-9]{1,32}) ?(?:([kmgt])(ib|b)?|b)?)")


class ByteCount(click.ParamType[int]):
    name = "bytes"

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> int:
        match = _SIZE.fullmatch(str(value).strip().lower().replace("_", ""))
        if not match:
            self.fail("give a number of bytes, such as 4096, 0x1000, 64K or 4MiB", param, ctx)
        if match[1]:
            return int(match[1], 16)
        # As dd reads them: K and KiB are 1024, kB is 1000.
        base = 1000 if match[4] == "b" else 1024
        return int(int(match[2]) * base ** " kmgt".index(match[3] or " "))


class _CipherOption(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """List the catalogue's names, grouped by the modes that can follow them."""
        endings: dict[str, list[str]] = {}
        for suite in suites().values():
            if suite.mode.streams:
                ending = suite.name.removeprefix(suite.key.name)
                endings.setdefault(suite.key.name, []).append(ending)
        groups: dict[str, list[str]] = {}
        for name, modes in endings.items():
            groups.setdefault(
                f", then {', '.join(modes[:-1])} or {modes[-1]}" if any(modes) else "", []
            ).append(name)
        self.help = "; ".join(", ".join(names) + then for then, names in groups.items()) + "."
        self.help += " For one message: aes-128-gcm to aes-256-gcm, and [x]chacha20-poly1305."
        return super().get_help_record(ctx)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds all these options, in this order."""

    def add_all(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_all


def _to_suite(_ctx: click.Context, _param: click.Parameter, name: str | None) -> Suite | None:
    return None if name is None else find_suite(name)


def or_stream(path: str | None, descriptor: int) -> str | int:
    return descriptor if path is None or path == "-" else path


cipher = click.option(
    "-c", "--cipher", "suite", cls=_CipherOption, metavar="CIPHER", callback=_to_suite
)

files = together(
    click.option("-i", "--input", "src", metavar="FILE", help="[default: standard input]"),
    click.option(
        "-o",
        "--output",
        "dst",
        metavar="FILE",
        help="Written only if all goes well. [default: standard output]",
    ),
)

password = click.option(
    "--pass",
    "password",
    metavar="SOURCE",
    help="A password, in place of a key: pass:TEXT, env:VAR, file:FILE, fd:N or prompt.",
)

device = together(
    click.option(
        "--device",
        metavar="DEVICE",
        help="auto, sim, sim:DESIGN, vfio:ADDRESS, xdma:N, xdma:/path/prefix or a PCI address; "
        "or several, as A,B or all. "
        "[default: $CIPHERPIPE_DEVICE, or auto]",
    ),
    click.option(
        "--trace",
        metavar="FILE.fst",
        help="Write a waveform of the simulated card. It holds the key.",
    ),
    click.option(
        "--trace-limit",
        type=ByteCount(),
        help="The size at which the waveform stops. [default: 256M]",
    ),
    traceable,
)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
