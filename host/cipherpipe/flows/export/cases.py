"""What a bench sends, and the answers that it holds the design to. None comes from the RTL."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.design import Design
from cipherpipe.modes.questions import LONG_BYTES, SHORT_BYTES, plain_question
from cipherpipe.modes.suites import suites_in
from cipherpipe.modes.task import Question, Record, Suite


@dataclass(frozen=True)
class Case:
    """With neither `wanted` nor `digest`, the message is forged and must be refused."""

    title: str
    record: Record
    wanted: bytes | None = None  # a sealed message ends with its tag
    digest: bytes | None = None
    settings: Mapping[str, int] = field(default_factory=dict)  # for variables of the driver

    @property
    def is_long(self) -> bool:
        return len(self.record.data) > 8 * SHORT_BYTES

    def set(self, **settings: int) -> "Case":
        return replace(self, settings={**self.settings, **settings})


def usual_cases(design: Design) -> list[Case]:
    """For every key size, in the mode that adds the least to the core."""
    return [
        case
        for bits in design.key_bits
        for case in cases_of(
            _own_suite(design, bits),
            has_inverse=design.decrypt,
            is_largest=bits == max(design.key_bits),
        )
    ]


def _own_suite(design: Design, bits: int) -> Suite:
    suites = suites_in(design, bits)
    return next((suite for suite in suites if not suite.iv_bytes), suites[-1])


def with_whole_iv(case: Case) -> Case:
    """A core that can seek takes the first block's number too."""
    task = case.record.task
    task = replace(task, iv=task.suite.mode.iv_at(task, 0))
    return replace(case, record=case.record._replace(task=task))


def cases_of(suite: Suite, *, has_inverse: bool, is_largest: bool) -> Iterator[Case]:
    """The cipher's vector, and then data that fills every lane and, for one key, the pipeline."""
    yield from vector_cases(suite, has_inverse=has_inverse)
    inverses = (False, True) if has_inverse and suite.mode.needs_inverse(True) else (False,)
    for size in (SHORT_BYTES, LONG_BYTES) if is_largest else (SHORT_BYTES,):
        for inverse in inverses:
            yield stored_case(plain_question(suite, inverse, size))


def vector_cases(suite: Suite, *, has_inverse: bool) -> Iterator[Case]:
    mode, vector = suite.mode, suite.key.vector
    record, output = mode.published(suite, False)
    wanted = vector.ciphertext if mode.tag_bytes else output
    yield Case(f"{suite.name} encrypt ({vector.origin})", record, wanted)
    if mode.tag_bytes or (has_inverse and mode.needs_inverse(True)):
        record, output = mode.published(suite, True)
        yield Case(f"{suite.name} decrypt ({vector.origin})", record, output)
    if mode.tag_bytes:
        forged = record.tag[:-1] + bytes([record.tag[-1] ^ 0x80])
        yield Case(f"{suite.name} refuses a changed tag", record._replace(tag=forged))


def stored_case(question: Question) -> Case:
    (record,) = question.records
    digest = answers.stored(record.task.suite.cipher, question.name)
    return Case(f"{question.check}, {len(record.data)} bytes", record, digest=digest)
