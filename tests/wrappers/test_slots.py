"""Both wrappers with key slots, against outside libraries, and their answers to bad use."""

import itertools

import pytest

from cipherpipe.catalogue.wrappers import Fault
from wrappers.bench import Beat, Bench, always, stall_patterns
from wrappers.cipher_messages import every_use
from wrappers.flows import Traffic, is_good, shape

pytestmark = pytest.mark.slow

# Three slots are not a power of two. The cipher is folded, and has every mode and size.
CIPHER, GCM = "aes-basic-k3", "aes-gcm-mixed-key128-s1-k3"
BOTH = pytest.mark.parametrize("name", [CIPHER, GCM])
OTHERS = ["aes-outer-key128-k16", "aes-inner-x2-k32", "serpent-basic-k2", "twofish-inner-k8"]
OTHERS += ["rc6-inner-k5", "3des-inner-x2-k4", "aes-gcm-mixed-k16", "aes-gcm-mixed-key128-s1-k2"]
EVERY_DESIGN = pytest.mark.parametrize(
    "name", [CIPHER, GCM, *(pytest.param(name, marks=pytest.mark.sweep) for name in OTHERS)]
)


def random_use(traffic):
    """Mostly one that goes with the keys that are held."""
    design, rng = traffic.bench.design, traffic.rng
    if traffic.is_aead:
        uses = [traffic.new_use(bits) for bits in design.key_bits]
    else:
        uses = [use for _ in range(3) for use in every_use(design, rng)]
    shapes = {shape(held) for held in traffic.held.values() if is_good(held)}
    alike = [use for use in uses if shape(use) in shapes]
    return rng.choice(alike if alike and rng.random() < 0.85 else uses)


def add_random_steps(traffic, count):
    rng, built = traffic.rng, traffic.bench.slots
    usual = [built - 1, *rng.sample(range(built - 1), min(3, built - 1))]
    for _ in range(count):
        slot, chance = rng.choice(usual) if rng.random() < 0.93 else rng.randrange(32), rng.random()
        if chance < 0.02:
            for each in list(traffic.held):
                traffic.empty(each)
        elif chance < 0.05:
            traffic.empty(slot)
        elif chance < (0.2 if is_good(traffic.held.get(slot, Fault.NO_KEY)) else 0.65):
            traffic.load(slot, random_use(traffic))
        else:
            traffic.send(slot, rng.randrange(rng.choice([1, 17, 40, 100, 400])))


@EVERY_DESIGN
def test_equals_outside_libraries_under_random_slots_loads_stalls_and_resets(name):
    with Bench(name) as bench:
        traffic, faults = Traffic(bench), []
        for stalls in stall_patterns(bench.rng):
            add_random_steps(traffic, 120)
            faults += [message[-1].user & 0xF for message in traffic.check(*stalls).messages]
            add_random_steps(traffic, 30)
            bench.run(traffic.items, *stalls, clocks=bench.rng.randrange(1, 600))
            traffic.reset()
        assert faults.count(Fault.NONE) > 100 and {Fault.NO_KEY, Fault.KEY_SIZE} < set(faults)


def with_every_slot_loaded(bench):
    traffic = Traffic(bench)
    for slot in range(bench.slots):
        traffic.load(slot)
        traffic.send(slot, 20)
    traffic.check()
    return traffic


@BOTH
def test_a_reset_empties_every_slot(name):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        traffic.reset()
        for slot in range(bench.slots):
            traffic.send(slot, 40)
        assert [message[-1].user & 0xF for message in traffic.check().messages] == [
            Fault.NO_KEY
        ] * 3


@BOTH
def test_a_slot_that_is_not_built_lands_in_no_other(name):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        for slot in (3, 4, 17, 30):
            traffic.load(slot)
        for slot in range(32):
            traffic.send(slot, 20)
        faults = [message[-1].user & 0xF for message in traffic.check().messages]
        assert faults == [Fault.NONE] * 3 + [Fault.NO_SLOT] * 29


@pytest.mark.parametrize("change", [{"bits": 128}, {"mode": "cbc", "decrypt": True}])
def test_another_size_or_direction_is_refused_until_the_other_slots_are_empty(change):
    with Bench(CIPHER) as bench:
        traffic = with_every_slot_loaded(bench)
        for emptied in ([], [0], [2]):
            for slot in emptied:
                traffic.empty(slot)
            traffic.load(1, traffic.new_use(**change))
            for slot in range(3):
                traffic.send(slot, 32)
        faults = [message[-1].user & 0xF for message in traffic.check().messages]
        unlike, empty = Fault.UNLIKE_KEY, Fault.KEY_SIZE
        assert faults == [0, unlike, 0, empty, unlike, 0, empty, 0, empty]


def test_equal_keys_of_xts_are_refused_in_their_own_slot_alone():
    with Bench(CIPHER) as bench:
        traffic = with_every_slot_loaded(bench)
        traffic.load(1, traffic.new_use(mode="xts")._replace(key=bytes(range(32)) * 2))
        traffic.held[1] = Fault.EQUAL_KEYS
        for slot in range(3):
            traffic.send(slot, 32)
        traffic.check()


@BOTH
def test_a_key_is_taken_during_a_message_of_another_slot_but_after_one_of_its_own(name):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        beats = len(traffic.send(0, 8000))
        traffic.load(1)
        traffic.load(0)
        traffic.send(0, 20)
        traffic.send(1, 20)
        run = traffic.check()
        assert run.keyed_at[0] < run.taken_at[3]
        assert 0 < run.keyed_at[1] - run.sent_at[len(run.messages[0]) - 1] < 5 < beats


@BOTH
def test_later_messages_of_other_slots_pass_a_key_that_waits(name):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        first = len(traffic.send(0, 200))
        traffic.load(0)
        traffic.send(1, 200)
        traffic.send(0, 20)
        run = traffic.check()
        assert run.taken_at[first] < run.keyed_at[0]


@BOTH
def test_a_key_that_is_always_on_offer_starves_no_slot(name):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        traffic.load(1)
        bench.offer_key(traffic.items.pop())
        bench.holds_key = True
        for slot in (1, 0, 1, 1, 2):
            traffic.send(slot, 40)
        traffic.check()


@BOTH
def test_very_many_short_messages_wait_for_a_slow_receiver(name):
    with Bench(name) as bench:
        traffic, clocks = with_every_slot_loaded(bench), itertools.count()
        for n in range(150):
            traffic.send(n % 3 if n else 0, 0)
            if n % 70 == 69:
                traffic.load(0)
        traffic.check(always, lambda: next(clocks) > 3000)


@BOTH
def test_a_sender_that_stops_a_message_to_wait_for_its_slot_is_warned(name, capfd):
    with Bench(name) as bench:
        traffic = with_every_slot_loaded(bench)
        first, *_ = traffic.send(2, 100)
        traffic.load(2)
        assert not bench.run([[first], traffic.items[-1]], clocks=4900).keyed_at
        assert capfd.readouterr().out == ""
        assert not bench.run([[Beat(b"")]], send=lambda: False, clocks=300).keyed_at
        assert "a key waits for a message of slot 2 that stands still" in capfd.readouterr().out
