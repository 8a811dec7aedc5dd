"""A `bytes` that is filled where it lies, so that a large output is never copied or grown."""

import ctypes
import io
import mmap

from cipherpipe import native

_HUGE_PAGE = 2 << 20

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


class NewBytes:
    """A BytesIO takes its first value, and gives its last, with no copy if nothing else has it."""

    def __init__(self, size: int) -> None:
        self._file = io.BytesIO(bytes(size))
        if size >= 2 * _HUGE_PAGE:
            # Faulting it in by small pages would cost more than all the rest. It is only advice.
            start = native.address_of(self.view())
            lead = -start % mmap.PAGESIZE
            _madvise(start + lead, (size - lead) & -mmap.PAGESIZE, mmap.MADV_HUGEPAGE)

    def view(self) -> memoryview:
        return self._file.getbuffer()

    def finished(self) -> bytes:
        """It is a copy after all if a view is still held."""
        return self._file.getvalue()
