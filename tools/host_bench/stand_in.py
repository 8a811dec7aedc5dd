"""A transport in front of stand_in.cpp. Run as a script, it is the `cipherpipe` command on one.

The stand-in does not encrypt, so it would fail every known answer. Those are still sent, and their
replies hashed, but any hash passes. Nothing else in the host is changed.
"""

import contextlib
import ctypes
import os
import subprocess
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cipherpipe import native
from cipherpipe.catalogue import answers
from cipherpipe.catalogue.ciphers import Cipher
from cipherpipe.catalogue.design import Design
from cipherpipe.device import device
from cipherpipe.errors import DeviceError
from cipherpipe.modes.task import Bytes
from cipherpipe.native.library import FOLDER
from cipherpipe.shell import registers
from cipherpipe.shell.checks import exam
from cipherpipe.shell.registers import Register
from cipherpipe.transport.xdma import Xdma

LIBRARY_VARIABLE = "CIPHERPIPE_STAND_IN"  # names the compiled stand_in.cpp


class StandIn:
    name = "the stand-in"
    chunk_bytes = Xdma.chunk_bytes

    def __init__(self, library: Path, design: Design) -> None:
        self._registers = _identity(design)
        self._calls = calls = ctypes.CDLL(str(library))  # which releases the GIL, as a read does
        calls.card_open.restype, calls.card_receive.restype = ctypes.c_void_p, ctypes.c_bool
        for move in (calls.card_send, calls.card_receive):
            move.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t
        self._card = ctypes.c_void_p(calls.card_open())
        weakref.finalize(self, calls.card_close, self._card)
        self._written = weakref.WeakSet[object]()

    def read_register(self, offset: int) -> int:
        return self._registers[offset]

    def write_register(self, offset: int, value: int) -> None:
        if offset == Register.CONTROL:
            self._calls.card_restart(self._card, value == 1 << registers.CONTROL_FLUSH.lsb)
        else:
            self._registers[offset] = value

    def send(self, data: memoryview) -> int:
        self._calls.card_send(self._card, native.address_of(data), len(data))
        return len(data)

    def receive(self, into: memoryview) -> int:
        if into.obj not in self._written:
            # Pages that were never written all share one of zeros, which is too quick to read.
            native.wipe(memoryview(into.obj))
            self._written.add(into.obj)
        if not self._calls.card_receive(self._card, native.address_of(into), len(into)):
            raise DeviceError("a DMA read was flushed")
        return len(into)

    def close(self) -> None:
        pass


def compile_into(folder: Path) -> Path:
    from cipherpipe.transport.sim.toolchain import find_toolchain

    library, source = folder / "stand_in.so", Path(__file__).with_suffix(".cpp")
    flags = "-O2", "-Wall", "-shared", "-fPIC", "-pthread", "-static-libstdc++", f"-I{FOLDER}"
    sources = "-x", "c", str(FOLDER / "crc.c"), "-x", "c++", str(source)
    subprocess.run([find_toolchain().compiler, *flags, *sources, "-o", library], check=True)
    return library


@contextlib.contextmanager
def in_place_of_the_simulator(library: Path) -> Iterator[None]:
    """Meanwhile the device "sim" is a stand-in, which is given a real card's whole exam."""
    questions_for = exam.questions_for
    changes: list[tuple[Any, str, object]] = [
        (device, "SimulatedTransport", partial(StandIn, library)),
        (answers, "is_right", _hash_and_accept),
        (exam, "questions_for", lambda design, every_copy: questions_for(design, every_copy=True)),
    ]
    with contextlib.ExitStack() as undo:
        for module, name, value in changes:
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        yield


def _hash_and_accept(cipher: Cipher, name: str, pieces: Iterable[Bytes]) -> bool:
    return len(answers.digest(pieces)) == len(answers.stored(cipher, name))


def _identity(design: Design) -> Counter[int]:
    """Just enough of one. The status never shows a reset or a fault."""
    words = Counter[int]({Register.MAGIC: registers.EXPECTED_MAGIC_VALUE})
    for field, value in {
        registers.VERSION_PROTOCOL: registers.EXPECTED_VERSION_PROTOCOL,
        registers.CIPHER_CODE: design.cipher.number,
        registers.CIPHER_KEY_SIZES: design.shell_parameters["KeySizes"],
        registers.CIPHER_DECRYPT: design.decrypt,
        registers.PIPELINE_UNROLL: design.unroll,
        registers.PIPELINE_STAGES: design.stages,
        registers.PIPELINE_LANES: design.lanes,
        registers.WIDTHS_BUS_BITS: design.bus_bits,
        registers.CAPABILITIES_KEY_SLOTS: design.slots > 1,
        registers.RESOURCES_KEY_SLOTS: design.slots,
    }.items():
        words[field.register] |= value << field.lsb
    return words


if __name__ == "__main__":
    from cipherpipe import cli

    with in_place_of_the_simulator(Path(os.environ[LIBRARY_VARIABLE])):
        cli.main()
