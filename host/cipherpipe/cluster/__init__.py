"""One file over the cards of several hosts, by way of Dask. docs/many-cards.md is its manual.

Dask is an optional extra, so the modules that import it are loaded only after `require_dask`.
"""

import importlib.util
import os
from typing import Any, Self

from cipherpipe.errors import UsageError
from cipherpipe.files.sink import Sink, open_sink
from cipherpipe.files.source import File, Source, open_source
from cipherpipe.modes.suites import find_suite, find_task
from cipherpipe.modes.task import Bytes

__all__ = ["Cluster", "connect"]


def require_dask() -> None:
    if not importlib.util.find_spec("distributed"):
        raise UsageError(
            "a cluster needs Dask, which is not installed: "
            "run `pip install '.[cluster]'` in cipherpipe's folder, on every host"
        )


class Cluster:
    """A connection to a scheduler, whose workers hold the cards. Threads may share one."""

    def __init__(self, address: str, *, tls: str | os.PathLike[str] | None = None) -> None:
        require_dask()
        from cipherpipe.cluster.connection import Connection

        self._connection = Connection(address, tls)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """The scheduler and its workers go on."""
        self._connection.close()

    def workers(self) -> list[dict[str, Any]]:
        """As `cipherpipe cluster status --json` prints them."""
        return [member.describe() for member in self._connection.members()]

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
        """As `Card.encrypt_file`, for two paths that every worker sees."""
        self._file(
            cipher, False, key, src, dst, iv, offset, pad, sector_size, tweak_step, fresh_key
        )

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
        self._file(cipher, True, key, src, dst, iv, offset, pad, sector_size, tweak_step)

    def _file(
        self,
        cipher: str,
        decrypt: bool,
        key: Bytes,
        src: File | Source,
        dst: File | Sink,
        iv: Bytes | None,
        offset: int,
        pad: bool,
        sector_size: int | None,
        tweak_step: int,
        fresh_key: bool = False,
    ) -> None:
        from cipherpipe.cluster import parts, shared_files
        from cipherpipe.cluster.file_job import FileJob

        parts.check_can_be_cut(find_suite(cipher), decrypt, has_sectors=sector_size is not None)
        task = find_task(cipher, decrypt, key, iv, sector_size, tweak_step, fresh_key)
        shared_files.check_are_files(src, dst)
        with open_source(src) as source:
            protected = {"the input": source.status}
            with open_sink(dst, private=decrypt, protected=protected, named=True) as sink:
                FileJob(task, source, sink, offset=offset, pad=pad).run(self._connection)


def connect(address: str, *, tls: str | os.PathLike[str] | None = None) -> Cluster:
    """`tls` is the file from `cipherpipe cluster keygen`, by default $CIPHERPIPE_TLS."""
    return Cluster(address, tls=tls)
