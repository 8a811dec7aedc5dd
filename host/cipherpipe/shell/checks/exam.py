"""Putting the known questions to a card, in one DMA call each way, or two if some go on."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.design import Design
from cipherpipe.errors import WrongAnswers
from cipherpipe.modes.questions import of_slots
from cipherpipe.modes.suites import suites_in
from cipherpipe.modes.task import Bytes, Question, Record
from cipherpipe.shell.batch import Batch, Result, job_bytes
from cipherpipe.shell.exchange import Exchange
from cipherpipe.shell.protocol import UNIT_BYTES
from cipherpipe.shell.registers import Register
from cipherpipe.transport.base import Transport

FORGED = b"forged"  # stands in an answer for a message that the card must refuse


class Check(NamedTuple):
    name: str
    passed: bool


class FailedExam(WrongAnswers):
    design: Design
    checks: list[Check]


def questions_for(design: Design, *, every_copy: bool) -> list[Question]:
    """With `every_copy`, also those that only one faulty copy of a table or a gate would fail.

    They take many key schedules. A simulation makes all copies from one source, and so can do
    without them.
    """
    return [
        question
        for part in design.parts
        for key_bits in part.key_bits
        for suite in suites_in(part, key_bits)
        for question in suite.mode.questions(part, suite, every_copy)
    ] + questions_of_slots(design, every_copy=every_copy)


def questions_of_slots(design: Design, *, every_copy: bool) -> list[Question]:
    """Only the largest key fills a slot."""
    return [
        question
        for part in design.parts
        if part.slots > 1
        for question in of_slots(suites_in(part, max(part.key_bits))[0], part.slots, every_copy)
    ]


def questions_of_forms(design: Design, *, every_copy: bool) -> list[Question]:
    """For an image that takes other nonces and tags. The key's size makes no difference to them."""
    return [
        question
        for part in design.parts
        for suite in suites_in(part, max(part.key_bits))
        for question in suite.mode.questions_of_forms(suite, every_copy)
    ]


def examine(card: Exchange, *, every_copy: bool) -> list[Check]:
    """Return the checks, if all of them pass."""
    design = card.identity.design
    questions = questions_for(design, every_copy=every_copy)
    if card.identity.nonces_and_tags:
        questions += questions_of_forms(design, every_copy=every_copy)
    verdicts = _ask(card, questions)  # first, since it takes the card over
    passed = {"registers": _scratch_holds(card.transport)}
    for question in questions:
        passed[question.check] = passed.get(question.check, True) and verdicts[question.name]

    checks = list(itertools.starmap(Check, passed.items()))
    if failed := [check.name for check in checks if not check.passed]:
        error = FailedExam(wrong_answers(card, ", ".join(failed)))
        error.design, error.checks = design, checks
        raise error
    return checks


def wrong_answers(card: Exchange, which: str) -> str:
    return (
        f"{card.identity.design.name} on {card.transport.name} gives wrong answers ({which}): "
        "do not use it; check its timing report, power and cooling"
    )


def _ask(card: Exchange, questions: list[Question]) -> dict[str, bool]:
    def schedule(question: Question) -> tuple[int, bytes, bool]:
        task = question.records[0].task
        return task.suite.cipher.number, task.key, task.inverse

    def lanes(question: Question) -> int:
        return lanes_of[question.records[0].task.suite.cipher]

    questions = sorted(questions, key=schedule)  # so that each key is scheduled once
    lanes_of = {part.cipher: part.lanes for part in card.identity.design.parts}
    records = [
        (_in_every_lane(record, lanes(each)) if each.in_every_lane else record, each.cut_at, slot)
        for each in questions
        for record, slot in zip(each.records, each.slots or itertools.repeat(0), strict=False)
    ]
    results = iter(_run_in_parts(card, records))
    return {
        each.name: _is_right(each, itertools.islice(results, len(each.records)), lanes(each))
        for each in questions
    }


def _run_in_parts(card: Exchange, records: list[tuple[Record, int, int]]) -> list[Result]:
    """Each has its cut and its slot. One with a cut goes on in a second call, as a stream would."""
    firsts = [
        (each._replace(data=each.data[: cut or None]), 0, slot) for each, cut, slot in records
    ]
    results = _run(card, firsts)
    seconds = {}
    for place, (record, cut, slot) in enumerate(records):
        if cut:
            task = record.task.at(results[place].bookmark)
            seconds[place] = record._replace(task=task, data=record.data[cut:]), cut, slot
    if seconds:
        for place, second in zip(seconds, _run(card, list(seconds.values())), strict=True):
            whole = b"".join((results[place].output, second.output))
            results[place] = second._replace(output=memoryview(whole))
    return results


def _run(card: Exchange, jobs: list[tuple[Record, int, int]]) -> list[Result]:
    """Each record starts at its position, which may take a unit more, and names a slot."""

    def fill(batch: Batch) -> None:
        for job in jobs:
            batch.add_spare(*job)

    return card.run_once(Batch(sum(job_bytes(job[0]) + UNIT_BYTES for job in jobs)), fill)


def _is_right(question: Question, results: Iterable[Result], lanes: int) -> bool:
    pieces: list[Bytes] = [FORGED if each.forged else each.with_new_tag() for each in results]
    if question.in_every_lane:
        (record,), (output,) = question.records, pieces
        first_lane = _first_lane(output, record.task.suite.block_bytes, lanes)
        if _in_every_lane(record._replace(data=first_lane), lanes).data.obj != output:
            return False
        pieces = [first_lane]
    return answers.is_right(question.records[0].task.suite.cipher, question.name, pieces)


def _in_every_lane(record: Record, lanes: int) -> Record:
    """Each block `lanes` times in a row. Strided copies of 8 bytes are much quicker than a loop."""
    words, spread = record.task.suite.block_bytes // 8, bytearray(lanes * len(record.data))
    source, target = record.data.cast("Q"), memoryview(spread).cast("Q")
    for at in range(lanes * words):
        target[at :: lanes * words] = source[at % words :: words]
    return record._replace(data=memoryview(spread))


def _first_lane(output: Bytes, block_bytes: int, lanes: int) -> memoryview:
    words, blocks = block_bytes // 8, memoryview(bytearray(len(output) // lanes))
    for at in range(words):
        blocks.cast("Q")[at::words] = memoryview(output).cast("Q")[at :: lanes * words]
    return blocks


def _scratch_holds(card: Transport) -> bool:
    for pattern in (0x5A5A5A5A, 0xA5A5A5A5, 0):
        card.write_register(Register.SCRATCH, pattern)
        if card.read_register(Register.SCRATCH) != pattern:
            return False
    return True
