"""A draft is written by a thread, and any other output at once."""

import errno
import io
import os
import threading
from pathlib import Path

import pytest

from cipherpipe import FileError
from cipherpipe.files.sink import Sink, open_sink
from cipherpipe.transfer.writing import writing_behind
from support.suites import noise

LARGE = 256 << 10


@pytest.fixture
def writers(monkeypatch):
    """Whether each write was by another thread."""

    def noted(sink, data):
        found.append(threading.current_thread() is not threading.main_thread())
        write(sink, data)

    found, write = [], Sink.write
    monkeypatch.setattr(Sink, "write", noted)
    return found


def test_large_and_small_writes_keep_their_order_though_a_buffer_is_used_again(tmp_path, writers):
    sizes, buffer, wanted = [5, LARGE, 4 * LARGE, LARGE, LARGE, LARGE - 2, LARGE], bytearray(), b""
    with open_sink(tmp_path / "out", private=False) as sink, writing_behind(sink) as write:
        for n, size in enumerate(sizes):
            buffer[:] = noise(size, n)
            write([b"|", memoryview(buffer)])
            wanted += b"|" + buffer
    assert (tmp_path / "out").read_bytes() == wanted and sink.count == len(wanted)
    assert sum(writers) == 5


def test_a_callers_file_is_never_written_behind(writers):
    with writing_behind(Sink(file := io.BytesIO(), "it")) as write:
        write([bytes(LARGE)])
        assert file.tell() == LARGE
    assert writers == [False]


@pytest.mark.parametrize("count", [1, 5])
def test_a_late_error_still_fails_the_output_and_leaves_nothing_open(tmp_path, monkeypatch, count):
    def full(sink, _data):
        raise FileError(f"cannot write {sink.name}: {os.strerror(errno.ENOSPC)}")

    monkeypatch.setattr(Sink, "write", full)
    descriptors = set(Path("/proc/self/fd").iterdir())
    with (
        pytest.raises(FileError, match=r"cannot write '.*out': No space"),
        open_sink(tmp_path / "out", private=False) as sink,
        writing_behind(sink) as write,
    ):
        for _ in range(count):
            write([bytes(LARGE)])
    assert not list(tmp_path.iterdir())
    assert set(Path("/proc/self/fd").iterdir()) <= descriptors
