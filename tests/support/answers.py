"""What outside libraries answer to the exam's questions. `make answers` runs this to store it.

A cipher that they lack has a model.py in its folder instead: see `oracles.reference`.
"""

import itertools
import json
import sys
from dataclasses import replace

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.design import Design
from cipherpipe.modes import aead, questions
from cipherpipe.modes.task import Record
from cipherpipe.shell.checks import exam
from support import aead_oracles, mode_oracles, sbox_models, stream_oracles
from support.catalogue import ALL_CIPHERS, SUITES

_CANDIDATE_KEYS = 4096


def every_design(cipher):
    """As far as the questions can tell one from another."""
    for count, (number, core) in itertools.product(range(1, 4), enumerate(cipher.cores)):
        for key_bits in itertools.combinations(cipher.key_bits_of(core), count):
            design = Design(cipher.name, cipher, 1, 1, key_bits, core_number=number)
            design = replace(design, optional_modes=cipher.optional_modes_of(core))
            yield from (replace(design, unroll=unroll) for unroll in design.legal_unrolls)


def _with_lanes(designs):
    """Only an AEAD's questions depend on them."""
    for design in designs:
        yield design
        if design.engine == "aead" and design.kind.has_lanes(design.core):
            yield replace(design, lanes=2)


def _suites(cipher):
    return [suite for suite in SUITES.values() if suite.cipher is cipher]


def output_of(record):
    task, data, aad, tag = record.task, bytes(record.data), bytes(record.aad), record.tag
    suite = task.suite
    if suite.name == "chacha20":
        return aead_oracles.chacha20(task.key, task.iv, data)
    if suite.cipher.kind == "stream":
        return stream_oracles.enciphered(suite.cipher.name, task.key, task.iv, data)
    if not suite.mode.tag_bytes:
        return mode_oracles.enciphered(suite, task.key, task.iv, data, task.decrypt, task.sectors)
    if not task.decrypt:
        whole = aead_oracles.sealed(suite.name, task.key, _nonce(task), data, aad)
        return whole[: len(data) + task.tag_bytes]
    plaintext, right_tag = _opened(record)
    return plaintext if tag[: task.tag_bytes] == right_tag[: task.tag_bytes] else exam.FORGED


def _nonce(task):
    return aead_oracles.nonce_of(task.key, task.iv) if task.form.counter_block else task.iv


def _opened(record):
    task, data, aad = record.task, bytes(record.data), bytes(record.aad)
    return aead_oracles.opened(task.suite.name, task.key, _nonce(task), data, aad)


def inputs_to_store(cipher):
    """What the questions themselves are made from."""
    table = {}
    for suite in _suites(cipher):
        if suite.mode.tag_bytes:
            for is_largest in (False, True):
                record = suite.mode.ciphertext_to_open(suite, is_largest)
                table[f"{suite.name} decrypt {len(record.data)} tag"] = _opened(record)[1].hex()
        elif (cipher.exam.keys, suite.mode.name) == ("picked", "ecb"):
            table[f"{suite.name} keys picked"] = b"".join(_pick_aes_keys(suite)).hex()
    return table


def _pick_aes_keys(suite):
    """Greedily, until each of the key schedule's four S-boxes has met every input."""
    reached = {}
    for number in (n.to_bytes(2) for n in range(_CANDIDATE_KEYS)):
        _, words = sbox_models.aes_schedule(questions.numbered_key(suite, number))
        reached[number] = sum({1 << 256 * n + x for word in words for n, x in enumerate(word)})
    missing = 2**1024 - 1
    while missing:
        yield (best := max(reached, key=lambda number: (reached[number] & missing).bit_count()))
        missing &= ~reached[best]


def answers_to_store(cipher):
    asked = [
        question
        for design in _with_lanes(every_design(cipher))
        for decrypt, every_copy in itertools.product((False, True), repeat=2)
        for question in exam.questions_for(replace(design, decrypt=decrypt), every_copy=every_copy)
        + exam.questions_of_forms(design, every_copy=every_copy)
    ]
    asked += [
        question
        for design in every_design(cipher)
        for slots in range(2, design.core.max_slots + 1)
        for every_copy in (False, True)
        if design.unroll == design.legal_unrolls[0]
        for question in exam.questions_of_slots(replace(design, slots=slots), every_copy=every_copy)
    ]
    asked += [
        questions.plain_question(suite, inverse, size)
        for suite in _suites(cipher)
        if suite.mode.witness(suite) is suite
        for inverse in {False, suite.mode.needs_inverse(True)}
        for size in (questions.SHORT_BYTES, questions.LONG_BYTES)
    ]
    by_name = {}
    for question in asked:
        assert by_name.setdefault(question.name, question.records) == question.records
    table = {
        name: answers.digest(output_of(record) for record in records).hex()
        for name, records in by_name.items()
    }
    for suite, bits in itertools.product(
        _suites(cipher), range(aead.LONGEST_QUESTION.bit_length())
    ):
        message = Record(questions.known_task(suite), range(1 << bits), b"", b"")  # only its length
        if question := suite.mode.question_before(message):
            table[question.name] = answers.digest([_gcm_tag(question.records[0])]).hex()
    return table


def _gcm_tag(record):
    sealer = Cipher(algorithms.AES(record.task.key), modes.GCM(record.task.iv)).encryptor()
    for at in range(0, len(record.data), 1 << 20):
        sealer.update(record.data[at : at + (1 << 20)])
    sealer.finalize()
    return sealer.tag


def store(cipher):
    def write(table):
        text = json.dumps(table, indent=0, sort_keys=True)
        (cipher.folder / answers.FILE_NAME).write_text(text + "\n")

    write(inputs := inputs_to_store(cipher))  # the questions need these
    write(inputs | answers_to_store(cipher))


if __name__ == "__main__":
    for name in sys.argv[1:] or ALL_CIPHERS:
        store(ALL_CIPHERS[name])
