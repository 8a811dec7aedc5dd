"""Our own driver's transfers, memory and processes. The programs in strings run in the guest."""

import signal
import textwrap
import time

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from cipherpipe.transport.vfio.engine import LONGEST_DESCRIPTOR, TIMEOUT_SECONDS
from support.emulator.fpga import Contents
from support.emulator.user import IV, KEY, noise
from support.guest import ADDRESS, jobs
from support.guest.jobs import FILES, LONG_JOB, check_encrypts, held_in_mid_transfer

pytestmark = pytest.mark.slow
soak = pytest.mark.soak

PRELUDE = f"""
import os, re, time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cipherpipe
from cipherpipe.modes.mode import Operation
from cipherpipe.shell import control, protocol
from cipherpipe.transport.dma import allocate
from cipherpipe.transport.vfio import engine
from cipherpipe.transport.vfio.transport import Vfio

KEY, IV = {KEY!r}, {IV!r}

def opened():
    card = Vfio({ADDRESS!r})
    control.await_reset(card)
    return card

def sync_job():
    protocol.write_header(header := allocate(128), Operation.SYNC, 7)
    return header

def locked_kib():
    return int(re.search(r"VmLck:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

def await_file(name):
    while not Path(name).exists():
        time.sleep(0.05)
"""


def program(source):
    return PRELUDE + textwrap.dedent(source)


def printed(guest, source, **options):
    return guest.python(program(source), **options).splitlines()


@pytest.mark.parametrize("memlock", [None, 32 << 20], ids=["copied", "mapped"])
@soak
def test_a_transfer_may_be_longer_than_a_descriptor(guest, memlock):
    size = LONGEST_DESCRIPTOR + 4096
    guest.write("plain", noise(size))
    source = f"""
        request, reply = allocate(128 + {size}), allocate({size} + 64)
        protocol.write_header(request, Operation.CTR, 1, {size}, 1, KEY, IV)
        request[128:] = Path("plain").read_bytes()
        with opened() as card, ThreadPoolExecutor() as pool:
            received = pool.submit(card.receive, reply)
            print(card.send(request), received.result(), locked_kib() > 16 << 10)
        Path("sealed").write_bytes(reply[:{size}])
    """
    assert printed(guest, source, memlock=memlock) == [f"{size + 128} {size + 64} {bool(memlock)}"]
    jobs.check_output(guest, size)


def test_a_buffer_is_mapped_once_until_it_is_freed_and_a_tlast_ends_a_read(guest):
    source = """
        with opened() as card:
            request = sync_job()
            card.send(request), card.receive(allocate(64))
            before = locked_kib()
            for _ in range(12):  # more in all than the limit
                reply = allocate(1 << 20)
                for start in (0, 4096):
                    card.send(request)
                    count = card.receive(reply[start:])
                    assert protocol.read_trailer(reply, start).answers(Operation.SYNC, 7, 0)
                    print(count, locked_kib() - before)
                del reply
                assert locked_kib() == before
            kept = allocate(4096)
            card.send(request), card.receive(kept)
        print(locked_kib())
    """
    assert printed(guest, source) == ["64 1024"] * 24 + ["0"]
    assert guest.card.core.refused == []


@soak
def test_a_buffer_is_unmapped_while_its_memory_is_still_there(guest):
    source = """
        from cipherpipe.transport.dma import address_of
        from cipherpipe.transport.vfio.kernel import PciDevice

        def unmap(*arguments, real=PciDevice.unmap):
            with open("/proc/self/mem", "rb", 0) as memory:
                print(os.pread(memory.fileno(), 4, address))
            real(*arguments)

        with opened() as card:
            request, reply = sync_job(), allocate(64)
            card.send(request), card.receive(reply)
            address, real, PciDevice.unmap = address_of(reply), PciDevice.unmap, unmap
            del reply
            PciDevice.unmap = real
    """
    assert printed(guest, source) == ["b'CPTR'"]


@pytest.mark.parametrize(
    ("size", "is_copied"), [(1 << 20, False), pytest.param(9 << 20, True, marks=soak)]
)
def test_the_librarys_own_buffers_are_mapped_if_they_fit(guest, size, is_copied):
    guest.write("plain", noise(size))
    source = f"""
        import logging
        logging.basicConfig()
        with cipherpipe.open() as card:
            card.encrypt("aes-128-ctr", KEY, bytes(3 << 19), iv=IV)  # which maps every batch
            before, (data, output) = locked_kib(), map(card.allocate, [{size}] * 2)
            data[:] = Path("plain").read_bytes()
            card.encryptor("aes-128-ctr", KEY, iv=IV).update_into(data, output)
            Path("sealed").write_bytes(output)
            print(locked_kib() - before)
            del data, output
            print(locked_kib() - before)
    """
    ended = guest.run(program(source), kind="python")
    assert ended.output.split() == [str(0 if is_copied else 2 * size >> 10), "0"], ended
    assert ended.errors.count("is copied") == is_copied
    jobs.check_output(guest, size)


def test_a_read_that_timed_out_can_no_longer_write_to_its_buffer(guest):
    source = """
        with opened() as card:
            engine.TIMEOUT_SECONDS, reply = 0.2, allocate(4096)
            try:
                card.receive(reply)
            except cipherpipe.DeviceError as error:
                print(error)
            engine.TIMEOUT_SECONDS, reply[:] = 10, b"x" * 4096
            request, other = sync_job(), allocate(64)
            card.send(request)  # the old descriptor takes this trailer
            card.send(request)
            print(card.receive(other), bytes(reply).count(b"x"))
            card.send(request)
            print(card.receive(reply), bytes(reply[:4]))
    """
    assert printed(guest, source) == ["a DMA read timed out", "64 4096", "64 b'CPTR'"]
    assert len(guest.card.core.refused) > 0


@soak
def test_a_long_wait_leaves_the_cpu_to_others(guest):
    source = """
        with opened() as card, ThreadPoolExecutor() as pool:
            received = pool.submit(card.receive, allocate(64))
            time.sleep(0.5)
            cpu = time.process_time()
            time.sleep(3)
            print((time.process_time() - cpu) / 3, not received.done())
            card.send(sync_job())
            print(received.result())
    """
    waiting, count = printed(guest, source)
    share, was_waiting = waiting.split()
    assert (was_waiting, count) == ("True", "64")
    assert float(share) < 0.4  # of an emulated CPU, on which a poll costs far more


@soak
def test_a_card_that_stalls_times_out_and_then_serves_the_same_process(guest):
    guest.write("plain", noise(2 << 20))
    guest.card.hold_after(1 << 20)
    source = """
        data = Path("plain").read_bytes()
        with cipherpipe.open() as card:
            try:
                card.encrypt("aes-128-ctr", KEY, data, iv=IV)
            except cipherpipe.DeviceError as error:
                print(error)
            Path("failed").touch()
            await_file("go")
            Path("sealed").write_bytes(card.encrypt("aes-128-ctr", KEY, data, iv=IV))
    """
    pid = guest.start(program(source), kind="python")
    guest.wait_while_running(pid, lambda: "failed" in guest.shell("ls"))
    guest.card.release()
    guest.write("go", b"")
    ended = guest.wait(pid)
    assert ended.status == 0 and "timed out (the card counted" in ended.output, ended
    jobs.check_output(guest, 2 << 20)


@soak
def test_an_error_of_the_engine_is_named(guest):
    pid = held_in_mid_transfer(guest)
    guest.card.core.reads_fail = True
    guest.card.release()
    ended = guest.wait(pid)
    assert ended.status == 4 and "failed: the engine met an error in" in ended.errors
    guest.card.mend()
    check_encrypts(guest)


@soak
def test_a_stop_for_longer_than_the_time_out_does_not_fail_the_job(guest):
    pid = held_in_mid_transfer(guest)
    guest.kill(pid, signal.SIGSTOP)
    assert guest.wait(pid) == "stopped"
    time.sleep(TIMEOUT_SECONDS + 1)
    guest.kill(pid, signal.SIGCONT)
    time.sleep(1)  # in which it finds its transfers still under way
    guest.card.release()
    assert guest.wait(pid) == (0, "", "")
    jobs.check_output(guest, LONG_JOB)


def test_a_forked_child_neither_disturbs_the_card_nor_keeps_it(guest):
    guest.write("plain", noise(100_000))
    source = """
        data = Path("plain").read_bytes()
        with cipherpipe.open() as card:
            first = card.encrypt("aes-128-ctr", KEY, data, iv=IV)
            if not (child := os.fork()):
                del card
                __import__("gc").collect()  # and so frees its copies of the buffers
                Path("forked").touch()
                await_file("done")
                os._exit(0)
            await_file("forked")
            assert card.encrypt("aes-128-ctr", KEY, data, iv=IV) == first
        with cipherpipe.open() as card:
            Path("sealed").write_bytes(card.encrypt("aes-128-ctr", KEY, data, iv=IV))
        Path("done").touch()
        print(os.waitpid(child, 0)[1])
    """
    assert printed(guest, source) == ["0"]
    jobs.check_output(guest, 100_000)
    assert guest.card.core.refused == []


@soak
def test_a_child_that_frees_a_buffer_leaves_it_mapped_for_its_parent(guest):
    source = """
        with opened() as card:
            request, reply = sync_job(), allocate(64)
            card.send(request), card.receive(reply)
            if not os.fork():
                del request, reply
                os._exit(0)
            os.wait()
            print(card.send(request), card.receive(reply))
    """
    assert printed(guest, source) == ["128 64"]
    assert guest.card.core.refused == []


@soak
def test_ctrl_c_while_linux_resets_the_card_leaves_it_free(guest):
    source = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        opened().close()
        for delay in (0.03, 0.06, 0.09):  # a reset takes over 0.1 s
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                opened()
            except KeyboardInterrupt:
                print("interrupted")
        opened().close()
    """
    assert printed(guest, source) == ["interrupted"] * 3


@soak
def test_a_job_waits_for_a_process_that_only_looks_at_the_card(guest):
    source = """
        with opened():
            Path("open").touch()
            await_file("sealed-soon")
            time.sleep(1.5)
    """
    looker = guest.start(program(source), kind="python")
    guest.wait_while_running(looker, lambda: "open" in guest.shell("ls"))
    assert printed(guest, 'Path("sealed-soon").touch(); opened().close(); print("ok")') == ["ok"]
    assert guest.wait(looker).status == 0


def test_a_low_limit_on_locked_memory_only_slows_it_and_none_is_refused(guest):
    assert "limit of 64 KiB is too low: add" in check_encrypts(guest, 600_000, memlock=64 << 10)
    assert guest.findings(memlock=64 << 10)["locked-memory"]["level"] == "warning"
    refusal = guest.refusal("selftest", memlock=0)
    assert "limit of 0 KiB leaves no room" in refusal and "memlock unlimited" in refusal


@soak
@pytest.mark.parametrize(
    ("options", "kib"), [({}, 512), ({"memlock": 16 << 20}, 1024), ({"who": "root"}, 4096)]
)
def test_batches_fit_the_limit_so_that_nothing_is_copied(guest, options, kib):
    guest.plug_in("vfio", Contents("chacha20-poly1305-mixed"))
    assert f"batches of {kib} KiB" in guest.output("doctor", **options)
    data, key, nonce = noise((kib << 10) * 3 + 1), KEY * 2, IV[:12]
    guest.write("plain", data)
    source = """
        import logging
        logging.basicConfig()
        with cipherpipe.open() as card:
            data = Path("plain").read_bytes()
            for _ in range(3):
                card.encrypt("chacha20", KEY * 2, data[: len(data) // 3], iv=IV)
            Path("sealed").write_bytes(card.encrypt("chacha20-poly1305", KEY * 2, data, iv=IV[:12]))
    """
    assert guest.run(program(source), kind="python", **options) == (0, "", "")
    matches = guest.read("sealed") == ChaCha20Poly1305(key).encrypt(nonce, data, None)
    assert matches


@soak
@pytest.mark.parametrize("memlock", [None, 64 << 10])
def test_a_file_is_sealed_and_unsealed_in_small_batches(guest, memlock):
    guest.plug_in("vfio", Contents("chacha20-poly1305-mixed"))
    guest.write("plain", noise(1_500_000))
    guest.output("keygen", "--identity", "-o", "identity")
    [recipient] = [word for word in guest.read("identity").decode().split() if word[:4] == "age1"]
    guest.output("seal", "-r", recipient, *FILES, memlock=memlock)
    guest.output("unseal", "--identity", "identity", "-i", "sealed", "-o", "back", memlock=memlock)
    guest.shell("cmp plain back")
