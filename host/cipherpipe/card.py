"""The library's front door. docs/library.md is its manual."""

import os
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias, TypeVar

from cipherpipe.context import CipherContext
from cipherpipe.device.pool import open_device
from cipherpipe.errors import UsageError
from cipherpipe.files.sink import Sink, open_sink
from cipherpipe.files.source import File, Source, open_source
from cipherpipe.modes.suites import find_suite, find_task
from cipherpipe.modes.task import Bytes, Task, make_sectors, short_tag_of
from cipherpipe.shell.link import Link
from cipherpipe.transfer.many import Call
from cipherpipe.transfer.streams import Stream
from cipherpipe.transport import dma
from cipherpipe.transport.sim.trace import USUAL_LIMIT, Trace

_T = TypeVar("_T")
_Whole: TypeAlias = tuple[Bytes, Bytes | None, Bytes, Bytes | None]  # key, IV, data, aad
Message: TypeAlias = tuple[Bytes, Bytes | None, Bytes] | _Whole


class Card:
    """A real or simulated card, or several. Threads may share one: it takes their calls in turn."""

    def __init__(
        self,
        device: str | None = None,
        *,
        trace: str | os.PathLike[str] | None = None,
        trace_limit: int = USUAL_LIMIT,
    ) -> None:
        self._trace = None if trace is None else Trace(trace, trace_limit)
        self._device = open_device(device, self._trace)
        weakref.finalize(self, self._device.close)
        if self._trace:
            self._trace.announce()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Zeroise the card and let others have it. A trace is written now."""
        self._device.close()
        if self._trace and self._device.is_released:
            self._trace.close()

    def info(self) -> dict[str, Any]:
        """The design and its constants, as `cipherpipe info --json` prints them."""
        return self._device.info()

    def can(self, cipher: str, decrypt: bool = False) -> bool:
        """Whether the card can run this cipher, key size and mode in this direction."""
        return self._device.can(find_suite(cipher), decrypt)

    def allocate(self, size: int) -> memoryview:
        """Zeros that the card can reach by DMA, so that `update_into` need not copy them.

        The memory is freed with the last view of it, and outlives the card until then.
        """
        if not isinstance(size, int) or size < 1:
            raise UsageError("a buffer's size must be a whole number of bytes, from 1")
        try:
            return dma.allocate(size)
        except (OSError, OverflowError):
            raise MemoryError(f"there is no room for a buffer of {size} bytes") from None

    def encrypt(
        self,
        cipher: str,
        key: Bytes,
        data: Bytes,
        *,
        iv: Bytes | None = None,
        aad: Bytes | None = None,
        sector_size: int | None = None,
        tweak_step: int = 1,
        tag_length: int | None = None,
    ) -> bytes:
        """ECB and CBC do not pad here. An AEAD's tag follows its ciphertext."""
        call = self._call(cipher, False, sector_size, tweak_step, tag_length)
        return call.one((key, iv, data, aad))

    def decrypt(
        self,
        cipher: str,
        key: Bytes,
        data: Bytes,
        *,
        iv: Bytes | None = None,
        aad: Bytes | None = None,
        sector_size: int | None = None,
        tweak_step: int = 1,
        tag_length: int | None = None,
    ) -> bytes:
        """Raises InvalidTag if an AEAD's tag does not match. Only `tag_length` makes it short."""
        call = self._call(cipher, True, sector_size, tweak_step, tag_length)
        return call.one((key, iv, data, aad))

    def encrypt_many(
        self,
        cipher: str,
        messages: Iterable[Message],
        *,
        sector_size: int | None = None,
        tweak_step: int = 1,
        tag_length: int | None = None,
    ) -> list[bytes]:
        """Encrypt each (key, iv, data[, aad]) in few DMA calls. The IV is None in ECB."""
        return self._call(cipher, False, sector_size, tweak_step, tag_length).many(messages)

    def decrypt_many(
        self,
        cipher: str,
        messages: Iterable[Message],
        *,
        sector_size: int | None = None,
        tweak_step: int = 1,
        tag_length: int | None = None,
    ) -> list[bytes]:
        return self._call(cipher, True, sector_size, tweak_step, tag_length).many(messages)

    def encryptor(
        self,
        cipher: str,
        key: Bytes,
        *,
        iv: Bytes | None = None,
        offset: int = 0,
        sector_size: int | None = None,
        tweak_step: int = 1,
    ) -> CipherContext:
        """`offset` is how far into its stream the first byte lies, in a mode that seeks."""
        return self._context(find_task(cipher, False, key, iv, sector_size, tweak_step), offset)

    def decryptor(
        self,
        cipher: str,
        key: Bytes,
        *,
        iv: Bytes | None = None,
        offset: int = 0,
        sector_size: int | None = None,
        tweak_step: int = 1,
    ) -> CipherContext:
        return self._context(find_task(cipher, True, key, iv, sector_size, tweak_step), offset)

    def encrypt_file(
        self,
        cipher: str,
        key: Bytes,
        src: File | Source,
        dst: File | Sink,
        *,
        iv: Bytes | None = None,
        offset: int = 0,
        pad: bool = True,
        sector_size: int | None = None,
        tweak_step: int = 1,
        fresh_key: bool = False,
    ) -> None:
        """As `openssl enc`, so ECB and CBC pad. A path `dst` changes only on success.

        `fresh_key` says that the key serves this file alone, so chacha20's counter may carry.
        """
        task = find_task(cipher, False, key, iv, sector_size, tweak_step, fresh_key=fresh_key)
        self._file(task, src, dst, offset, pad)

    def decrypt_file(
        self,
        cipher: str,
        key: Bytes,
        src: File | Source,
        dst: File | Sink,
        *,
        iv: Bytes | None = None,
        offset: int = 0,
        pad: bool = True,
        sector_size: int | None = None,
        tweak_step: int = 1,
    ) -> None:
        self._file(find_task(cipher, True, key, iv, sector_size, tweak_step), src, dst, offset, pad)

    def run(self, work: Callable[[Link], _T], cipher: str | None = None) -> _T:
        """For this package's own use: `work` gets the link, and fills its batches itself."""
        return self._device.call(work, None if cipher is None else find_suite(cipher))

    def _call(
        self,
        cipher: str,
        decrypt: bool,
        sector_size: int | None,
        tweak_step: int,
        tag_length: int | None,
    ) -> Call:
        sectors = make_sectors(suite := find_suite(cipher), sector_size, tweak_step)
        return Call(suite, decrypt, sectors, self._device.call, short_tag_of(suite, tag_length))

    def _context(self, task: Task, offset: int) -> CipherContext:
        task.suite.check_streams()
        task.check_offset(offset)
        self._device.call(lambda _link: None, task.suite, task.decrypt)  # a wrong design fails here
        return CipherContext(self._device, task, offset, owner=self)

    def _file(
        self, task: Task, src: File | Source, dst: File | Sink, offset: int, pad: bool
    ) -> None:
        if self._trace:
            self._trace.keep_apart_from(src, dst)
        with open_source(src) as source:
            stream = Stream(task, source, offset=offset, pad=pad)
            protected = {"the input": source.status}
            with open_sink(dst, private=task.decrypt, protected=protected) as sink:
                self._device.call(lambda link: stream.run(link, sink), task.suite, task.decrypt)


def open(
    device: str | None = None,
    *,
    trace: str | os.PathLike[str] | None = None,
    trace_limit: int = USUAL_LIMIT,
) -> Card:
    """Open `device`, by default $CIPHERPIPE_DEVICE or else "auto".

    `trace` names an FST file for a waveform of the simulated card, which will hold the keys.
    """
    return Card(device, trace=trace, trace_limit=trace_limit)
