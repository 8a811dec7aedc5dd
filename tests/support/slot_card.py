"""The card in software, with key slots as docs/protocol.md has them. A test can spoil them."""

import operator
from dataclasses import dataclass

from cipherpipe.modes.mode import Operation
from support.model_card import ModelCard, with_a_bit_flipped


@dataclass(eq=False)
class Schedule:
    slot: int
    key: bytes
    first_job: int  # its place in `served`
    is_upset: bool = False


class SlotCard(ModelCard):
    def __init__(self, design="aes-mixed-k16", chunk_bytes=1024):
        super().__init__(design, chunk_bytes)
        self.held, self._use, self._latest = {}, None, 1
        self.is_same = operator.eq  # the comparator
        self.wired_to = lambda slot: slot  # whose round keys a slot's blocks meet
        self.before = lambda job, schedule: None
        self.served = []  # each job's schedule, beside `jobs`
        self.sends = []  # how many jobs there had been at the end of each DMA call

    def forget(self):
        super().forget()
        for schedule in self.held.values():
            schedule.first_job = -1
        self.served.clear()
        self.sends.clear()

    @property
    def schedules_made(self):
        return sum(each is not None and each.first_job == n for n, each in enumerate(self.served))

    def write_register(self, offset, value):
        count = len(self.events)
        super().write_register(offset, value)
        if "reset" in self.events[count:]:
            self.held.clear()

    def send(self, data):
        size = super().send(data)
        self.sends.append(len(self.jobs))
        return size

    def _compute(self, job):
        del self.served[len(self.jobs) :]  # a job that comes in pieces is worked on with each
        if job.operation is Operation.SYNC:
            self.served.append(None)
            return b""
        self.served.append(schedule := self._schedule_for(job))
        self.before(job, schedule)
        met = self.held.get(self.wired_to(schedule.slot), schedule)
        output = super()._compute(job._replace(key=met.key))
        return with_a_bit_flipped(output) if met.is_upset and output else output

    def _schedule_for(self, job):
        if self._use != (use := (len(job.key), job.operation is Operation.ECB_DECRYPT)):
            self._use, self.held = use, {}

        def matches(slot):
            return slot in self.held and self.is_same(self.held[slot].key, job.key)

        if 1 <= job.slot <= self.design.slots:
            self._latest = job.slot
        elif not matches(self._latest):
            self._latest = self._latest % self.design.slots + 1
        if not matches(slot := self._latest):
            self.held[slot] = Schedule(slot, job.key, len(self.served))
        return self.held[slot]
