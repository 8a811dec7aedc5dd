"""The exam's stored answers are those of outside libraries, and its questions reach everything."""

import functools
import itertools
import json
from dataclasses import replace
from operator import attrgetter

import pytest

from cipherpipe.catalogue import answers
from cipherpipe.catalogue.designs import find_design
from cipherpipe.shell.checks import exam
from support import sbox_models
from support.answers import answers_to_store, every_design, inputs_to_store, output_of
from support.catalogue import ALL_CIPHERS, CIPHERS, LIGHTWEIGHT, SUITES
from support.mode_oracles import data_units


def designs(cipher):
    """The smaller key sizes add nothing to what the largest reaches."""
    return [each for each in every_design(cipher) if len(each.key_bits) == 1]


def label(design):
    return f"{design.name}-{design.key_bits[0]}"


def records(design, check):
    asked = exam.questions_for(design, every_copy=True)
    return next(question.records for question in asked if question.check.endswith(check))


def named(design, ending):
    asked = exam.questions_for(design, every_copy=True)
    return next(question.records for question in asked if question.name.endswith(ending))


def missing(inputs, entries):
    """`inputs` has a row for each use of a set of S-boxes."""
    return sum(entries - len(set(column)) for column in zip(*inputs, strict=True))


@pytest.mark.parametrize("cipher", ALL_CIPHERS.values(), ids=ALL_CIPHERS)
def test_the_stored_answers_are_those_of_outside_libraries(cipher):
    stored = json.loads((cipher.folder / answers.FILE_NAME).read_text())
    assert stored == inputs_to_store(cipher) | answers_to_store(cipher)


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)
def test_so_is_each_published_vector(suite, decrypt):
    record, output = suite.mode.published(suite, decrypt)
    tag = (
        suite.key.vector.ciphertext[len(output) :] if suite.mode.tag_bytes and not decrypt else b""
    )
    assert output_of(record) == output + tag


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize("name", sbox_models.MODELS)
def test_each_direction_reaches_every_entry_of_every_sbox(name, direction):
    """The inverse cipher meets the same values as the forward one, last round first.

    Each S-box of the compact AES does the work of four of those that are counted here.
    """
    model, entries = sbox_models.MODELS[name]
    model, size = functools.cache(model), CIPHERS[name].block_bytes
    for design in designs(CIPHERS[name]):
        (record,) = records(design, f"ecb {direction}")
        plain, encrypted = (bytes(record.data), output_of(record))[
            :: -1 if record.task.decrypt else 1
        ]
        traces = [
            model(record.task.key, plain[at : at + size]) for at in range(0, len(plain), size)
        ]
        assert b"".join(output for output, _ in traces) == encrypted
        for built in range(design.unroll):
            inputs = [row for _, rounds in traces for row in rounds[built :: design.unroll]]
            assert missing(inputs, entries) == 0, (design, built)


def with_xts(cipher):
    """A design of each key size, for each way in which its second core may be folded."""
    wide = (replace(each, lanes=n) for each in designs(cipher) for n in (1, 2, 4))
    return {(each.key_bits, each.tweak_unroll): each for each in wide if each.tweak_unroll}.values()


@pytest.mark.parametrize("name", ["aes", "serpent", "twofish"])
def test_the_sectors_numbers_reach_every_entry_of_every_sbox_in_the_second_core(name):
    """They are far from random: only their lowest two bytes change."""
    model, entries = sbox_models.MODELS[name]
    model = functools.cache(model)
    for design in with_xts(CIPHERS[name]):
        ((task, data, _, _),) = named(design, "xts sectors many")
        key = task.key[len(task.key) // 2 :]
        traces = [model(key, number) for number, _ in data_units(task.iv, data, task.sectors)]
        for built in range(design.tweak_unroll):
            inputs = [row for _, rounds in traces for row in rounds[built :: design.tweak_unroll]]
            assert missing(inputs, entries) == 0, (design.key_bits, design.tweak_unroll, built)


@pytest.mark.parametrize("name", ["aes", "serpent", "twofish", "rc6"])
def test_the_second_cores_schedule_gets_the_same_keys_as_the_first(name):
    """The tests below show how far those reach."""
    for design in with_xts(CIPHERS[name]):
        keys = [record.task.key for record in named(design, "xts sectors keys")]
        first = [record.task.key for record in records(design, "many keys")]
        assert [key[len(key) // 2 :] for key in keys] == first


@pytest.mark.parametrize("way", ["encrypt", "decrypt"])
def test_ciphertext_is_stolen_in_every_size_and_from_every_place(way):
    lengths = [len(each.data) for each in named(find_design("aes-mixed"), f"{way} every ending")]
    assert {length % 16 for length in lengths} == set(range(1, 16))
    assert {length // 16 % 4 for length in lengths} == set(range(4))


def test_each_size_of_sector_ends_and_is_counted_in_both_ways():
    asked = exam.questions_for(find_design("aes-mixed"), every_copy=False)
    jobs = [record for each in asked for record in each.records if record.task.sectors]
    ended = {task.sectors for task, data, _, _ in jobs if len(data) > task.sectors.size}
    assert {sectors.size for sectors in ended} == {512, 1024, 2048, 4096}
    assert {sectors.step == 1 for sectors in ended if sectors.size > 512} == {False, True}


@pytest.mark.parametrize("name", ["aes-mixed-u50", "3des-mixed-u50"])
def test_each_bit_of_a_chain_is_both_0_and_1(name):
    """At full rate in each lane. A serial mode has one chain, and one text, for all of them."""
    design = find_design(name)
    size, chains = design.cipher.block_bytes, 0
    for question in exam.questions_for(design, every_copy=True):
        if question.name.endswith(" chain"):
            ((task, data, _, _),) = question.records
            mode, chains = task.suite.mode, chains + 1
            passed_on = mode.chain(task, bytes(data), output_of(question.records[0]))
            step = size * (1 if mode.is_serial(task.decrypt) else design.lanes)
            for bits, lane in itertools.product((passed_on, data), range(0, step, size)):
                blocks = range(lane, len(bits) - size, step)
                rows = [f"{int.from_bytes(bits[at : at + size]):0{8 * size}b}" for at in blocks]
                assert missing(rows, 2) == 0, (question.name, lane)
    assert chains == 6


def test_each_cipher_of_an_image_gets_its_whole_exam():
    image = find_design("general-u50")
    own = [each for part in image.parts for each in exam.questions_for(part, every_copy=False)]
    assert {each.records[0].task.suite.cipher for each in own} == {p.cipher for p in image.parts}
    whole, by_name = exam.questions_for(image, every_copy=False), attrgetter("name")
    assert sorted(whole, key=by_name) == sorted(own, key=by_name)


@pytest.mark.parametrize(
    "design",
    [each for each in designs(CIPHERS["aes"]) if each.unroll == 1 and not each.core.word_top]
    + designs(ALL_CIPHERS["aes-gcm"]),
    ids=label,
)
def test_the_keys_reach_every_entry_in_the_aes_schedule(design):
    keys = [record.task.key for record in records(design, "many keys")]
    assert missing([word for key in keys for word in sbox_models.aes_schedule(key)[1]], 256) == 0


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_the_keys_reach_every_entry_in_the_compact_aes_schedule(bits):
    """RotWord comes before its S-boxes, and every other word of a 256-bit key has none."""
    inputs = []
    for record in records(find_design(f"aes-compact-key{bits}"), "many keys"):
        for n, word in enumerate(sbox_models.aes_schedule(record.task.key)[1]):
            inputs.append(word if bits == 256 and n % 2 else word[1:] + word[:1])
    assert missing(inputs, 256) == 0


def test_the_keys_reach_every_entry_in_each_round_of_the_one_clock_aes_schedule():
    keys = [record.task.key for record in records(find_design("aes-1clock"), "many keys")]
    assert (
        missing([b"".join(map(bytes, sbox_models.aes_schedule(key)[1])) for key in keys], 256) == 0
    )


@pytest.mark.parametrize("cipher", LIGHTWEIGHT)
def test_a_lightweight_cipher_gets_enough_random_blocks_and_keys(cipher):
    """Each is a random input to every 4-bit S-box, so this bounds the chance of a missed entry."""
    for design in every_design(CIPHERS[cipher]):
        asked = exam.questions_for(design, every_copy=True)
        largest = design.cipher.key(max(design.key_bits)).name
        keys = [len({r.task.key for r in q.records}) for q in asked if "many keys" in q.check]
        blocks = [
            len(records(design, f"{largest}-ecb {way}")[0].data) // design.cipher.block_bytes
            for way in ("encrypt", "decrypt")
        ]
        # A serial core builds one round, which every block and every key passes many times.
        built, uses = (1, design.rounds) if design.core.is_serial else (design.rounds, 1)
        assert len(keys) == (1 if design.core.is_serial else len(design.key_bits))
        entries = 16 * built * design.cipher.block_bits // 4
        assert sum(entries * (15 / 16) ** (uses * count) for count in (*keys, *blocks)) < 1e-9


@pytest.mark.parametrize("design", designs(CIPHERS["serpent"])[::3], ids=label)
def test_the_keys_reach_every_entry_in_the_serpent_schedule(design):
    """It has eight copies of each S-box, which take a byte of each word at a time."""
    keys = [record.task.key for record in records(design, "many keys")]
    for box in range(8):
        uses = [row for key in keys for _, row in sbox_models.serpent_schedule(key)[box::8]]
        assert missing([row[at : at + 8] for row in uses for at in (0, 8, 16, 24)], 16) == 0


def test_gcm_reaches_every_entry_of_every_round():
    design, rounds = designs(ALL_CIPHERS["aes-gcm"])[-1], []
    for check in ("encrypt", "decrypt", "many keys"):
        for task, data, _, _ in records(design, check):
            counters = (task.iv + n.to_bytes(4) for n in range(1, 2 + len(data) // 16))
            rounds += [sbox_models.aes(task.key, block)[1] for block in (bytes(16), *counters)]
    assert len(rounds[0]) == 14
    assert [missing(inputs, 256) for inputs in zip(*rounds, strict=True)] == [0] * 14


@pytest.mark.sweep
def test_wide_gcm_reaches_them_in_every_lane():
    """Each lane of a narrower design has the blocks of two of these."""
    design, lanes = find_design("aes-gcm-mixed-u50"), [[], [], [], []]
    for ending in ("encrypt 65536", "decrypt 65536", "keys in every lane"):
        for task, data, _, _ in named(design, ending):
            for n in range(len(data) // 16):
                lanes[n % 4].append(sbox_models.aes(task.key, task.iv + (2 + n).to_bytes(4))[1])
    for rounds in lanes:
        assert [missing(inputs, 256) for inputs in zip(*rounds, strict=True)] == [0] * 14


@pytest.mark.parametrize("lanes", [2, 4])
@pytest.mark.parametrize("cipher", ["aes-gcm", "chacha20-poly1305"])
def test_a_wide_hash_uses_every_power_on_a_block_from_every_lane(cipher, lanes):
    """A block with n more behind it meets power n + 1, or first the highest if there is no such."""
    design = find_design(f"{cipher}-mixed-x{lanes}")
    asked = exam.questions_for(design, every_copy=False)
    met = set()
    for record in next(each.records for each in asked if each.check.endswith("lanes")):
        blocks = -(-len(record.data) // 16)
        met |= {(n % lanes, blocks - n) for n in range(blocks)}
    # The block of lengths is always last, and takes the first power.
    assert met >= set(itertools.product(range(lanes), range(1, 2 * 16 * lanes)))
