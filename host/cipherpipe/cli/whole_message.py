"""`encrypt` and `decrypt` with an AEAD, whose input is one message and is held in memory."""

from dataclasses import dataclass

import click

from cipherpipe.card import Card
from cipherpipe.cli import options
from cipherpipe.cli.key_options import KeyOptions
from cipherpipe.errors import DataError, UsageError
from cipherpipe.files.source import Source, open_source
from cipherpipe.formats import keys
from cipherpipe.modes.task import LARGEST_MESSAGE, Suite, make_task, short_tag_of

OPTIONS = options.together(
    click.option("--aad", metavar="HEX", help="An AEAD's associated data."),
    click.option("--aad-file", metavar="FILE", help="A file of exactly those bytes."),
    click.option("--tag-length", type=int, metavar="BYTES", help="Of a GCM tag. [default: 16]"),
)

_PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class MessageOptions:
    aad: str | None
    aad_file: str | None
    tag_length: int | None

    @property
    def files(self) -> dict[str, str]:
        """That the output must not replace, by their labels."""
        return {} if self.aad_file is None else {"the aad file": self.aad_file}

    def check(self, suite: Suite, given: KeyOptions, offset: int) -> None:
        short_tag_of(suite, self.tag_length)
        if self.aad is not None and self.aad_file is not None:
            raise UsageError("give only one of --aad and --aad-file")
        if suite.mode.streams:
            if self.aad is not None or self.aad_file is not None:
                raise UsageError(f"{suite.name} authenticates nothing, so it takes no aad")
        elif given.password is not None or given.iv is None or offset:
            raise UsageError(
                f"{suite.name} cannot be streamed: it takes one whole message, with a key and "
                "--iv. For files and passwords use `cipherpipe seal` and `cipherpipe unseal`"
            )

    def output(
        self, suite: Suite, decrypt: bool, given: KeyOptions, source: Source, device: str | None
    ) -> bytes:
        """A ciphertext ends with its tag. Nothing is returned unless that matches."""
        key, iv = given.key_and_iv(suite, decrypt)
        task = make_task(suite, decrypt, key, iv, short_tag=short_tag_of(suite, self.tag_length))
        aad = self._associated_data()
        data = _all_of(source, LARGEST_MESSAGE + decrypt * task.tag_bytes)
        with Card(device) as card:
            call = card.decrypt if decrypt else card.encrypt
            return call(suite.name, key, data, iv=iv, aad=aad, tag_length=self.tag_length)

    def _associated_data(self) -> bytes | bytearray:
        if self.aad_file is None:
            return keys.parse_any_length(self.aad, "aad") if self.aad else b""
        with open_source(self.aad_file) as source:
            return _all_of(source, LARGEST_MESSAGE)


def _all_of(source: Source, limit: int) -> bytearray:
    data = bytearray()
    while len(data) + (source.remaining() or 0) <= limit:
        if not (piece := source.read(_PIECE_BYTES)):
            return data
        data += piece
    raise DataError(
        f"{source.name} is longer than an AEAD's limit of 2^31 - 1 bytes: use `cipherpipe seal`"
    )
