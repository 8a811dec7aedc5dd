"""Pools of cards that a test can watch, slow down and break."""

import contextlib
import itertools
import logging
import time

import pytest

import cipherpipe
from cipherpipe.transport.base import DeadCard
from cipherpipe.transport.sim.transport import SimulatedTransport
from support.model_card import ModelCard


class Watched:
    """A transport. Once it has been sent more than `lasts` bytes, it has its `fault`."""

    def __init__(self, inner, chunk_bytes):
        self.inner, self.chunk_bytes, self.name = inner, chunk_bytes, inner.name
        self.write_register = inner.write_register
        self.sent, self.is_closed = 0, False
        self.fault, self.lasts = None, 0
        self.seconds_a_batch, self.busy_times = 0, []

    def fail(self, fault, after):
        """It is "dead", has a "time-out" or "noise" on its link, or as a model is "wrong"."""
        self.fault, self.lasts = fault, self.sent + after
        if fault == "wrong":
            self.inner.computes = lambda _job, out: out[::-1] if self._has("wrong") else out

    def read_register(self, offset):
        if self._has("dead"):
            raise DeadCard(self.name)
        return self.inner.read_register(offset)

    def send(self, data):
        self.sent += len(data)
        if self.seconds_a_batch and len(data) > self.chunk_bytes // 8:
            start = time.monotonic()
            time.sleep(self.seconds_a_batch)
            self.busy_times.append((start, time.monotonic()))
        if self._has("dead") or self._has("time-out"):
            raise cipherpipe.DeviceError("a DMA write timed out")
        return self.inner.send(data)

    def receive(self, into):
        count = self.inner.receive(into)
        if self._has("noise"):
            into[0] ^= 1
        return count

    def close(self):
        self.is_closed = True
        self.inner.close()

    def _has(self, fault):
        return self.fault == fault and self.sent > self.lasts


@contextlib.contextmanager
def pool_of(*designs, model=False, chunk_bytes=(4096,), prepare=lambda _card: None):
    """A Card that has passed its exams, and its transports. They are the RTL's, or models."""
    cards, sizes = [], itertools.cycle(chunk_bytes)

    def make(design):
        inner = ModelCard(design.name) if model else SimulatedTransport(design)
        cards.append(Watched(inner, next(sizes)))
        prepare(cards)
        return cards[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cipherpipe.device.device.SimulatedTransport", make)
        for name in "cipherpipe.transport.sim", "cipherpipe.files.cache":  # which tell of builds
            patch.setattr(logging.getLogger(name), "propagate", False)
        with cipherpipe.open(",".join(f"sim:{design}" for design in designs)) as card:
            card.info()
            for each in cards:
                each.sent = 0
            yield card, cards
