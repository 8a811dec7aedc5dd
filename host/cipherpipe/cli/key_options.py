"""The options that give `encrypt` and `decrypt` their key, and which of them go together."""

from dataclasses import dataclass, field

import click

from cipherpipe.cli import options
from cipherpipe.errors import UsageError
from cipherpipe.formats import keys
from cipherpipe.modes.task import FEWEST_SAFE_KEY_BITS, Suite, Task, make_task

OPTIONS = options.together(
    click.option("--key", metavar="HEX", help="The key. Other users can see a command line."),
    click.option("--key-file", metavar="FILE", help="The key in hex, as keygen writes it."),
    click.option("--raw-key-file", metavar="FILE", help="A file of exactly the key's bytes."),
    click.option("--iv", metavar="HEX", help="The IV. Never use one twice with a key."),
    options.password,
    click.option("--allow-weak-key", is_flag=True, help="Allow a key that is only single DES."),
    click.option(
        "--allow-weak-cipher",
        is_flag=True,
        help="Encrypt with a cipher that is broken, a toy, or has a key under "
        f"{FEWEST_SAFE_KEY_BITS} bits.",
    ),
)


@dataclass(frozen=True)
class KeyOptions:
    key: str | None = field(repr=False)
    key_file: str | None
    raw_key_file: str | None
    iv: str | None
    password: str | None = field(repr=False)
    allow_weak_key: bool
    allow_weak_cipher: bool

    def check(self, suite: Suite, decrypt: bool, offset: int) -> None:
        if suite.weakness and not (decrypt or self.allow_weak_cipher):
            raise UsageError(
                f"{suite.key.name} {suite.weakness}: use a sound cipher such as aes-256-ctr, or "
                "add --allow-weak-cipher"
            )
        sources = (self.key, self.key_file, self.raw_key_file, self.password)
        if sum(source is not None for source in sources) != 1:
            raise UsageError("give exactly one of --key, --key-file, --raw-key-file and --pass")
        if self.password is not None:
            if self.iv is not None:
                raise UsageError("--pass derives the IV from the password: leave out --iv")
            if offset:
                raise UsageError("--offset needs a key and an IV: a password's salt is at byte 0")
        elif not suite.iv_bytes and self.iv is not None:
            raise UsageError(f"{suite.name} takes no IV: leave out --iv, or use another mode")
        elif suite.mode.usual_sectors and self.iv is None:
            raise UsageError(
                f"{suite.name} needs --sector-size, such as 512, or else --iv to take the input "
                "as one data unit"
            )
        elif suite.iv_bytes and self.iv is None:
            raise UsageError(
                f"{suite.name} needs an IV with a key: add --iv and {2 * suite.iv_bytes} hex "
                "digits, new for each file; or use --pass, which makes one"
            )

    def keyed_task(self, suite: Suite, decrypt: bool) -> Task:
        return make_task(suite, decrypt, *self.key_and_iv(suite, decrypt))

    def key_and_iv(self, suite: Suite, decrypt: bool) -> tuple[bytes, bytes | None]:
        if self.key_file is not None:
            key = keys.read_hex_key(self.key_file, suite)
        elif self.raw_key_file is not None:
            key = keys.read_raw_key(self.raw_key_file, suite)
        else:
            key = keys.parse_key(self.key or "", suite)
        if keys.is_single_des(suite, key) and not (decrypt or self.allow_weak_key):
            raise UsageError(
                f"this {suite.cipher.title} key repeats itself and is only single DES: make "
                "another with `cipherpipe keygen`, or add --allow-weak-key"
            )
        return key, None if self.iv is None else keys.parse_iv(self.iv, suite)
