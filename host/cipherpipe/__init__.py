"""Pipelined FPGA ciphers behind PCIe, or the same RTL under Verilator.

The names here, `cipherpipe.volume`, `cipherpipe.cluster` and `cipherpipe.xdma` are the public
interface. Other modules may change.
"""

from cipherpipe.card import Card, open
from cipherpipe.context import CipherContext
from cipherpipe.errors import DataError, DeviceError, Error, FileError, InvalidTag, UsageError

__version__ = "0.1.0"
__all__ = [
    "Card",
    "CipherContext",
    "DataError",
    "DeviceError",
    "Error",
    "FileError",
    "InvalidTag",
    "UsageError",
    "open",
]
