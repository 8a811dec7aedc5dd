"""Keys travel only sealed and under TLS, and what cannot be done is refused with the reason."""

import base64
import io
import os
import socket
import stat
import sys
import threading
from pathlib import Path

import psutil
import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from cipherpipe import DeviceError, FileError, UsageError, cluster
from cipherpipe.cluster import credentials, orders
from cipherpipe.cluster.address import find_address
from cipherpipe.cluster.connection import Connection
from cipherpipe.cluster.members import members_in
from support import command
from support.cluster import tls_file

KEY, IV = bytes(range(100, 132)), bytes(16)


def test_dask_is_given_no_key_and_no_path(site, remote, monkeypatch):
    submitted, submit = [], Connection.submit

    def noting(connection, member, *task):
        submitted.append((task[-1], (future := submit(connection, member, *task)).key))
        return future

    monkeypatch.setattr(Connection, "submit", noting)
    Path("payroll").write_bytes(bytes(100))
    remote.encrypt_file("aes-256-ctr", KEY, "payroll", "out", iv=IV)
    ((sealed, name),) = submitted
    for secret in KEY, KEY.hex().encode(), base64.b64encode(KEY), b"payroll", b"aes-256":
        assert secret not in sealed + name.encode()
    with pytest.raises(Exception, match=r"^$"):  # cryptography's InvalidTag
        orders.unseal(sealed, X25519PrivateKey.generate())


def test_each_member_listens_on_one_port_of_loopback(site):
    for name in "scheduler", "a", "b":
        port = int(site.addresses[name].rpartition(":")[2])
        sockets = [
            each for each in psutil.net_connections() if each.pid == site.processes[name].pid
        ]
        if not sockets:
            pytest.skip("only root can see the sockets of a process that dumps no core")
        listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
        assert listening == [("127.0.0.1", port)]


def test_a_worker_that_is_reached_without_tls_gets_nothing():
    advert = {"host": "h", "version": "1", "device": "sim", "jobs": 0, "public_key": bytes(32)}
    workers = {f"{way}://h:1": {"cipherpipe": advert} for way in ("tcp", "tls", "ws")}
    stock = {"tls://h:2": {"resources": {"card": 1}}}
    assert [member.address for member in members_in(workers | stock)] == ["tls://h:1"]


def test_a_worker_of_another_version_is_left_out(remote, monkeypatch, caplog):
    monkeypatch.setattr("cipherpipe.__version__", "99")
    Path("in").touch()
    with pytest.raises(DeviceError, match="has no worker with a card"):
        remote.encrypt_file("aes-256-ctr", KEY, "in", "out", iv=IV)
    assert caplog.text.count("is left out, as it has version") == 2


def test_a_stranger_trusts_no_scheduler_and_none_trusts_it(site, monkeypatch):
    monkeypatch.setattr("cipherpipe.cluster.connection.ANSWER_SECONDS", 0.5)
    stranger = tls_file(Path("stranger.pem"))
    with pytest.raises(DeviceError, match=r"is not trusted .* a copy of the same TLS file"):
        cluster.connect(site.address, tls=stranger)
    with stranger.open("a") as file:  # the scheduler's certificate is no secret
        file.write(credentials.read_certificates(str(site.tls)))
    with pytest.raises(DeviceError, match="cannot join the scheduler"):
        cluster.connect(site.address, tls=stranger)


def test_a_port_with_no_tls_and_one_with_nothing(tmp_path):
    def answer():
        with server.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    tls = tls_file(tmp_path / "cluster.pem")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*server.getsockname())
        with pytest.raises(DeviceError, match=r"no scheduler answers at .* Connection refused"):
            cluster.connect(address, tls=tls)
        server.listen()
        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(DeviceError, match="there is no TLS"):
            cluster.connect(address, tls=tls)


def test_tls_comes_from_the_variable_or_from_dasks_own_settings(site, monkeypatch):
    import dask.config

    monkeypatch.delenv("CIPHERPIPE_TLS", raising=False)
    with pytest.raises(UsageError, match="a cluster needs TLS: add --tls FILE"):
        cluster.connect(site.address)
    names = "ca-file", "client.cert", "client.key"
    settings = dask.config.set({f"distributed.comm.tls.{name}": str(site.tls) for name in names})
    with settings, cluster.connect(site.address) as remote:
        assert len(remote.workers()) == 2
    with pytest.raises(UsageError, match="is closed"):
        remote.workers()


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("127.0.0.1", "tls://127.0.0.1:8786"),
        (" TLS://127.0.0.1:1/ ", "tls://127.0.0.1:1"),
        ("[::1]:0", "tls://[::1]:0"),
        *(
            (text, "only by tls://")
            for text in ("tcp://127.0.0.1:1", "inproc://", "ws://127.0.0.1")
        ),
        *((text, "every interface") for text in ("0.0.0.0", "0:1", "[::]", "[::ffff:0.0.0.0]")),
        *((text, "HOST or HOST:PORT") for text in ("", ":1", "::1", "127.0.0.1:x", "127.0.0.1/x")),
    ],
)
def test_addresses(text, outcome):
    """They are only read: no socket is made."""
    try:
        assert str(find_address(text)) == outcome
    except UsageError as error:
        assert outcome in str(error)


def test_keygen_writes_a_private_file_and_never_replaces_one(tmp_path):
    command.output_of("cluster", "keygen", "-o", path := tmp_path / "cluster.pem")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert credentials.read_certificates(str(path)) in path.read_text()
    assert "exists" in command.refusal(3, "cluster", "keygen", "-o", path)


def test_a_tls_file_as_an_editor_saves_it(site):
    saved = tls_file(Path("saved.pem"))
    saved.write_bytes(b"\xef\xbb\xbf" + site.tls.read_bytes().replace(b"\n", b"\r\n"))
    with cluster.connect(site.address, tls=saved) as remote:
        assert len(remote.workers()) == 2


def test_tls_files_that_will_not_do(tmp_path):
    def refusal(content, mode=0o600):
        (path := tmp_path / "given.pem").write_bytes(content)
        path.chmod(mode)
        with pytest.raises(UsageError) as caught:
            credentials.read_certificates(str(path))
        return str(caught.value)

    good, other = (credentials.new_credentials(1) for _ in range(2))
    split = good.index(b"-----BEGIN CERT")
    for content in b"", good[:split], good[split:], good.decode().encode("utf-16"):
        assert "must hold a private key" in refusal(content)
    assert "does not belong to its key" in refusal(good[:split] + other[split:])
    assert "expired on" in refusal(credentials.new_credentials(-0.5))
    assert "give it mode 600" in refusal(good, 0o640)
    with pytest.raises(FileError, match="cannot read the TLS file"):
        credentials.read_certificates(str(tmp_path / "missing"))


@pytest.mark.parametrize(
    ("cipher", "reason"),
    [
        ("aes-256-cbc", "each block of encryption needs the result of the one before"),
        ("aes-256-ofb", "each block of encryption needs"),
        ("sosemanuk", "it cannot seek"),
        ("aes-128-xts", "without sectors is one data unit"),
        ("aes-256-gcm", "cannot be streamed"),
    ],
)
def test_modes_that_cannot_be_cut(remote, cipher, reason):
    with pytest.raises(UsageError, match=reason):
        remote.encrypt_file(cipher, KEY, "in", "out", iv=IV)


def test_only_regular_files_can_be_shared(remote):
    os.mkfifo("fifo")
    Path("in").touch()
    for src, dst in ("fifo", "out"), (io.BytesIO(), "out"), ("in", "fifo"), ("in", io.BytesIO()):
        with pytest.raises(UsageError, match="must be a regular file"):
            remote.encrypt_file("aes-256-ctr", KEY, src, dst, iv=IV)
    with pytest.raises(FileError, match="longer than its stated size"):
        remote.encrypt_file("aes-256-ctr", KEY, "/proc/version", "out", iv=IV)
    with pytest.raises(UsageError, match="the same file as the input"):
        remote.encrypt_file("aes-256-ctr", KEY, "in", "in", iv=IV)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["-o", "out"], "input must be a regular file"),
        (["-i", "in", "-o", "out", "--base64"], "cannot share out base64"),
        (["-i", "in", "-o", "out", "--device", "sim"], "each worker has its own --device"),
    ],
)
def test_the_command_refuses_before_it_connects_or_prompts(site, options, reason):
    how = "-c", "aes-256-ctr", "--pass", "prompt", "--iter", 1, "--cluster", site.address
    assert reason in command.refusal(2, "encrypt", *how, *options)


def test_without_dask_the_error_says_how_to_get_it(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"needs Dask.*\[cluster\]"):
        cluster.connect(site.address)


def test_other_commands_do_not_load_dask():
    result = command.cipherpipe("--version", env=command.environment(PYTHONPROFILEIMPORTTIME=1))
    assert b"cipherpipe.cluster" in result.stderr
    assert b"distributed" not in result.stderr
