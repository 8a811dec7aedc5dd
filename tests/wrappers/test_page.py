"""docs/axi-stream.md shows what the wrappers do. A failure prints what it should show."""

import re
import shlex
import subprocess
import textwrap

import pytest

from cipherpipe.catalogue import wrappers
from cipherpipe.catalogue.ciphers import ciphers
from cipherpipe.catalogue.designs import find_design
from support import ROOT, aead_oracles
from support.oracles import reference
from wrappers import aead_messages, cipher_messages, diagrams
from wrappers.bench import Bench
from wrappers.rates import measure, measure_flows

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs" / "axi-stream.md").read_text()
EXAMPLES = ROOT / "examples" / "axis"
TEXT = b"A packet of two beats"


def check_shown(text):
    is_shown = text in PAGE
    assert is_shown, f"the page lacks:\n{text}"


def encrypted():
    key = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
    output = reference("aes", key, TEXT, iv=bytes(range(0xF0, 0x100)))
    return [output[:16].hex(), output[16:].hex()]


def sealed():
    key, nonce = bytes(range(0x80, 0xA0)), bytes.fromhex("070000004041424344454647")
    output = aead_oracles.sealed("chacha20-poly1305", key, nonce, TEXT, b"A header")
    return [output[:16].hex(), output[16:-16].hex(), f"tag {output[-16:].hex()}"]


def two_flows():
    keys = {3: b"The key of one..", 9: b"and of the other"}
    return [
        f"slot {slot} {reference('aes', keys[slot], b'A one-beat text.', iv=iv).hex()}"
        for slot, iv in zip([3, 9] * 2, (n.to_bytes(16, "little") for n in range(4)), strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("encrypt_packet", encrypted), ("seal_packet", sealed), ("two_flows", two_flows)],
)
def test_an_example_runs_by_the_pages_command(name, expected, tmp_path):
    source = (EXAMPLES / f"{name}.sv").read_text()
    check_shown(textwrap.dedent(re.search(r"(?ms)^  cp_axis_\w+ #.*?^  \);$", source)[0]))

    [command] = re.findall(rf"(?m)^verilator .*/{name}\.sv$", PAGE)
    for folder in ("hw", "examples"):  # Verilator's makefiles fail on a path with a space
        (tmp_path / folder).symlink_to(ROOT / folder)
    hasty = "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"
    subprocess.run([*shlex.split(command), *hasty], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "obj_dir" / f"V{name}", text=True).splitlines()
    assert [line for line in printed if not line.startswith("- ")] == expected()


def test_the_diagram_of_a_cipher():
    with Bench("aes-outer-key128") as bench:
        each, clocks = cipher_messages.use(bench.design, bench.rng), iter(range(1000))
        sent = [cipher_messages.beats(bench, bytes(16), bytes(size)) for size in (21, 16)]
        run = bench.run([each.transfer, *sent], receive=lambda: next(clocks) != 160, trace=True)
        check_shown(
            diagrams.draw(run.trace, "A B C", ["IV1", "", "IV2"], "A' B' C'", diagrams.fault)
        )


@pytest.mark.parametrize("opening", [False, True])
def test_the_diagram_of_an_aead(opening):
    with Bench("aes-gcm-mixed") as bench:
        key, nonce, aad = bytes(16), bytes(12), b"A header"
        ciphertext, tag = aead_messages.sealed(bench.design, key, nonce, aad, TEXT)
        sent = aead_messages.beats(
            bench.rng, nonce, aad, *((ciphertext, tag) if opening else [TEXT])
        )
        bench.run([aead_messages.transfer(key), sent, sent])  # these make the hash's powers
        trace = bench.run([sent], trace=True).trace
        users = [f"1,{opening:d},N", "0", "0", "2"]
        names = ("H A' B' T", "A B 0") if opening else ("H A B", "A' B' T")
        check_shown(diagrams.draw(trace, names[0], users, names[1], diagrams.part_and_fault))


def rate_rows():
    quick = "aes-outer-key128", "chacha20-mixed", "aes-gcm-mixed", "chacha20-poly1305-mixed"
    rows = re.findall(r"(?m)^\| `([\w-]+)` \| ([a-z ]+) \| ([\d,]+) \|", PAGE)
    assert len(rows) > 10
    return [pytest.param(*row, marks=() if row[0] in quick else pytest.mark.sweep) for row in rows]


@pytest.mark.parametrize(("name", "use", "size"), rate_rows())
def test_a_row_of_the_rates(name, use, size):
    with Bench(name) as bench:
        rate = measure(bench, use, int(size.replace(",", "")))
        figures = f"{rate.clocks:,.1f} | {rate.share:.1%} | {rate.latency:,} | {bench.reset():,}"
        check_shown(f"| `{name}` | {use} | {size} | {figures} |")


def flow_rows():
    rows = re.findall(r"(?m)^\| `([\w-]+)`, ([a-z]+) \|", PAGE)
    assert len(rows) == 4
    return [pytest.param(*row, marks=pytest.mark.sweep if "gcm" in row[0] else ()) for row in rows]


@pytest.mark.parametrize(("name", "use"), flow_rows())
def test_a_row_of_the_flows(name, use):
    with Bench(name) as bench:
        rates = (measure_flows(bench, use, flows, 1500) for flows in (1, 2, 16, None))
        figures = " | ".join(f"{clocks:.0f}, {share:.1%}" for clocks, share in rates)
        check_shown(f"| `{name}`, {use} | {figures} | {bench.reset()} |")


def test_the_page_has_every_fault_and_every_cipher():
    for fault in wrappers.Fault:
        check_shown(f"| {fault:d} | `Fault{fault.name.title().replace('_', '')}` |")
    for cipher in ciphers().values():
        if wrappers.serves(cipher, cipher.cores[0]):
            check_shown(f"`{wrappers.constant_name(cipher)}` {cipher.number}")


def test_the_page_has_the_parameters_of_its_designs():
    for name, listed in re.findall(r"(?m)^\| `([\w-]+)` \| `(Cipher=[^`]+)` \|", PAGE):
        values = wrappers.circuit(find_design(name)).parameters
        assert listed == " ".join(f"{key}={value}" for key, value in values.items())
    assert "`Cipher=" in PAGE
