"""Two workers give one card's bytes, which are OpenSSL's."""

import io
import json
import random
import stat
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cipherpipe
from cipherpipe.cluster import parts
from cipherpipe.modes.suites import find_suite
from cipherpipe.modes.task import make_sectors, make_task
from support.gcrypt_card import xts_sectors

NOISE = random.Random(19).randbytes(3 * 65536 + 4099)
KEY, IV = NOISE[:32], NOISE[32:48]


def openssl(cipher, data, *options):
    command = ["openssl", "enc", f"-{cipher}", *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def through(run, cipher, data, key=KEY, **options):
    Path("in").write_bytes(data)
    run(cipher, key, "in", "out", **options)
    assert sorted(path.name for path in Path().iterdir()) == ["in", "out"]
    return Path("out").read_bytes()


@pytest.mark.parametrize("cipher", ["aes-256-ctr", "aes-256-ecb", "chacha20"])
@pytest.mark.parametrize("size", [0, 2 * 65536, len(NOISE)])
def test_both_ways_as_openssl(site, remote, cipher, size):
    iv = None if cipher.endswith("ecb") else IV
    expected = openssl(cipher, NOISE[:size], "-K", KEY.hex(), *(["-iv", IV.hex()] if iv else []))
    assert through(remote.encrypt_file, cipher, NOISE[:size], iv=iv) == expected
    assert through(remote.decrypt_file, cipher, expected, iv=iv) == NOISE[:size]
    assert not size or (site.read("a", "parts") and site.read("b", "parts"))


@pytest.mark.parametrize("cipher", ["aes-256-cbc", "aes-256-cfb"])
def test_chained_decryption_starts_each_part_from_the_block_before(remote, cipher):
    encrypted = openssl(cipher, NOISE, "-K", KEY.hex(), "-iv", IV.hex())
    assert through(remote.decrypt_file, cipher, encrypted, iv=IV) == NOISE


def test_an_offset_within_a_block_and_a_counter_that_wraps(remote):
    iv = (2**128 - 5000).to_bytes(16)
    expected = openssl("aes-256-ctr", bytes(7) + NOISE, "-K", KEY.hex(), "-iv", iv.hex())[7:]
    assert through(remote.encrypt_file, "aes-256-ctr", NOISE, iv=iv, offset=7) == expected


@pytest.mark.parametrize(("sector", "step"), [(4096, 8), (5000, 1)])
def test_xts_sectors_as_libgcrypt(remote, sector, step):
    data, options = NOISE[: 30 * sector], {"sector_size": sector, "tweak_step": step}
    options |= {"iv": (9).to_bytes(16, "little"), "offset": 2 * sector}
    expected = xts_sectors("aes-128-xts", KEY, data, 9 + 2 * step, size=sector, step=step)
    assert through(remote.encrypt_file, "aes-128-xts", data, **options) == expected
    assert through(remote.decrypt_file, "aes-128-xts", expected, **options) == data


def test_a_short_last_sector_and_salsa20_as_one_card(remote):
    cases = ("aes-128-xts", {"sector_size": 512}), ("salsa20", {"iv": IV[:8], "offset": 100})
    with cipherpipe.open("sim") as card:
        for cipher, options in cases:
            card.encrypt_file(
                cipher, KEY, io.BytesIO(NOISE[:70_000]), one := io.BytesIO(), **options
            )
            assert through(remote.encrypt_file, cipher, NOISE[:70_000], **options) == one.getvalue()


def test_the_command_with_a_password(site):
    Path("plain").write_bytes(NOISE)
    how = "-c", "aes-256-ctr", "--pass", "pass:sesame", "--iter", 1, "--cluster", site.address
    assert site.run("encrypt", *how, "-i", "plain", "-o", "salted") == (0, "", [])
    salted = Path("salted").read_bytes()
    assert openssl("aes-256-ctr", salted, "-d", "-pass", "pass:sesame", "-iter", "1") == NOISE
    assert site.run("decrypt", *how, "-i", "salted", "-o", "again") == (0, "", [])
    assert Path("again").read_bytes() == NOISE
    assert stat.S_IMODE(Path("again").stat().st_mode) == 0o600


def test_status_lists_the_workers(site):
    status, output, _ = site.run("cluster", "status", site.address, "--json")
    listed = {each["address"]: (each["device"], each["jobs"]) for each in json.loads(output)}
    assert (status, listed) == (0, {site.addresses[name]: ("sim", 1) for name in "ab"})


@pytest.mark.parametrize(
    ("cipher", "size", "message"),
    [("aes-256-ecb", 2 * 65536, "bad padding"), ("aes-256-cbc", 70_001, "has 70001 bytes")],
)
def test_bad_data_is_no_workers_fault(remote, caplog, cipher, size, message):
    Path("out").write_text("old")
    with pytest.raises(cipherpipe.DataError, match=message):
        iv = None if cipher.endswith("ecb") else IV
        through(remote.decrypt_file, cipher, NOISE[:size], iv=iv)
    assert (Path("out").read_text(), caplog.messages) == ("old", [])


@given(
    st.integers(0, 1 << 23), st.sampled_from([0, 16, 24]), st.integers(1, 9), st.integers(16, 65536)
)
def test_parts_cover_the_data_once_and_share_no_page(size, header, workers, sector):
    suite = find_suite("aes-128-xts")
    task = make_task(suite, False, KEY, None, sectors=make_sectors(suite, sector, 1))
    cuts = parts.cut(task, size, header, workers)
    assert [part.keep_from for part in cuts] == [0, *(part.keep_to for part in cuts[:-1])]
    assert (cuts[-1].keep_to, cuts[-1].end) == (None, size)
    assert all((header + part.keep_from) % 65536 == 0 for part in cuts[1:])
    for part in cuts:
        assert part.start <= part.keep_from <= (part.keep_to or size) <= part.end <= size
        assert part.start % sector == 0 and (part.end == size or part.end % sector == 0)
