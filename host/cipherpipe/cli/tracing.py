"""--trace: every simulated card that a command opens writes a waveform."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cipherpipe.cli.messages import STDERR, STDIN, STDOUT
from cipherpipe.device.device import command_trace
from cipherpipe.device.locate import device_name
from cipherpipe.device.pool import ONE_TRACE
from cipherpipe.device.pool_names import card_names
from cipherpipe.errors import Error, UsageError
from cipherpipe.formats import passwords
from cipherpipe.transport import pci
from cipherpipe.transport.sim.trace import ONLY_SIMULATED, USUAL_LIMIT, Trace

log = logging.getLogger(__name__)


def traceable(command: Callable[..., None]) -> Callable[..., None]:
    """Take the options --trace and --trace-limit, which the command itself never sees."""

    @functools.wraps(command)
    def run(trace: str | None, trace_limit: int | None, **given: Any) -> None:
        if trace is None:
            if trace_limit is not None:
                raise UsageError("--trace-limit goes with --trace FILE.fst")
            command(**given)
            return
        _check_simulated(given)
        with _tracing(Trace(trace, USUAL_LIMIT if trace_limit is None else trace_limit), given):
            command(**given)

    return run


@contextlib.contextmanager
def _tracing(trace: Trace, given: Mapping[str, Any]) -> Iterator[None]:
    trace.keep_apart_from(STDIN, STDOUT, STDERR, *_possible_files(given))
    trace.announce()
    earlier = command_trace.set(trace)
    try:
        yield
    except BaseException:
        try:
            trace.close()
        except Error as second:  # which must not hide the first
            log.warning("%s", second)
        raise
    finally:
        command_trace.reset(earlier)
    trace.close()
    if trace.is_unused:
        log.warning("no card was needed, so there is no waveform")


def _check_simulated(given: Mapping[str, Any]) -> None:
    """By the name alone, so that a real card is not opened, let alone reprogrammed."""
    if card_names(given["device"]):
        raise UsageError(ONE_TRACE)
    name = device_name(given["device"]).lower()
    falls_back = name == "auto" and not given.get("board") and not pci.find_slots()
    if not falls_back and name.partition(":")[0] != "sim":
        raise UsageError(f"{ONLY_SIMULATED}: add --device sim, or leave out --trace")


def _possible_files(given: Mapping[str, Any]) -> Iterator[str | int]:
    """Every argument counts as a file's name, so that a new option cannot be forgotten here."""
    for value in given.values():
        for word in value if isinstance(value, tuple) else [value]:
            if isinstance(word, str):
                yield word
                if (file := passwords.file_in(word)) is not None:
                    yield file
