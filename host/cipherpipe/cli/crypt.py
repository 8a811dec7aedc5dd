"""encrypt and decrypt."""

import contextlib
import dataclasses
import functools
import logging
import os
from typing import Any

import click

from cipherpipe.card import Card
from cipherpipe.cli import (
    cluster,
    job_files,
    key_options,
    options,
    password_options,
    sector_options,
    whole_message,
)
from cipherpipe.cli.decrypt_checks import WITH_KEY, WITH_NO_SALT, WITH_SALT, screened
from cipherpipe.cli.key_options import KeyOptions
from cipherpipe.cli.messages import STDIN, STDOUT
from cipherpipe.cli.password_options import PasswordOptions
from cipherpipe.cli.sector_options import SectorOptions
from cipherpipe.cli.whole_message import MessageOptions
from cipherpipe.cluster import Cluster, parts, shared_files
from cipherpipe.errors import UsageError
from cipherpipe.files.source import Source
from cipherpipe.formats import keys, openssl_format, passwords
from cipherpipe.formats.base64_stream import Base64Sink
from cipherpipe.modes.task import Suite, Task

log = logging.getLogger(__name__)

# Blocks of n bits start to repeat after 2^(n/2) of them. One key should stay 2^12 times below that,
# which for 64-bit blocks is the limit in NIST SP 800-67 revision 2.
_BIRTHDAY_MARGIN_BITS = 12

_SHARED_OPTIONS = options.together(
    options.cipher,
    options.files,
    key_options.OPTIONS,
    password_options.OPTIONS,
    click.option("--base64", is_flag=True, help="The ciphertext is base64, as with OpenSSL's -a."),
    click.option("--no-pad", is_flag=True, help="No PKCS#7 padding, in a mode that pads."),
    click.option(
        "--offset",
        type=options.ByteCount(),
        default=0,
        help="The input starts this far into its stream: for CTR, XTS and the stream ciphers.",
    ),
    sector_options.OPTIONS,
    whole_message.OPTIONS,
    cluster.OPTIONS,
    options.device,
)


@click.command(short_help="Encrypt a file or a pipe, as `openssl enc` would.")
@_SHARED_OPTIONS
def encrypt(**arguments: Any) -> None:
    """Encrypt a file or a pipe, to the same bytes as `openssl enc`.

    These files show neither tampering nor a wrong key. Unless you need OpenSSL's format or a
    certain cipher, use `cipherpipe seal`, which detects both.

    \b
      cipherpipe encrypt -c aes-256-ctr --pass prompt --iter 600000 -i plain -o sealed
      cipherpipe encrypt -c serpent-256-ctr --key-file my.key --iv $IV <plain >sealed
    """
    _crypt(decrypt=False, **arguments)


@click.command(short_help="Decrypt a file or a pipe.")
@_SHARED_OPTIONS
@password_options.DECRYPT_OPTIONS
@click.option("--force", is_flag=True, help="Let -o replace a file that is not empty.")
@click.option("--as-is", is_flag=True, help="Decrypt even what looks like another kind of file.")
def decrypt(**arguments: Any) -> None:
    """Decrypt what `encrypt` or `openssl enc` made. Only its owner can read the new file.

    A wrong key, password or --iter may give wrong bytes and no error. For age files, use `unseal`.

    \b
      cipherpipe decrypt -c aes-256-ctr --pass prompt --iter 600000 -i sealed -o plain
      cipherpipe decrypt -c aes-256-ctr --pass prompt --legacy-kdf --base64 <from-openssl
    """
    _crypt(decrypt=True, **arguments)


COMMANDS = (encrypt, decrypt)


def _crypt(
    decrypt: bool,
    suite: Suite | None,
    src: str | None,
    dst: str | None,
    base64: bool,
    no_pad: bool,
    offset: int,
    device: str | None,
    scheduler: str | None,
    tls: str | None,
    force: bool = False,
    as_is: bool = False,
    **arguments: Any,
) -> None:
    if suite is None:
        other = "unseal" if decrypt else "seal"
        raise UsageError(f"{options.NO_CIPHER}; or for an age file, use `cipherpipe {other}`")
    sectors = SectorOptions(**_take(arguments, SectorOptions))
    arguments["iv"] = sectors.iv(suite, arguments["iv"], arguments["password"] is not None)
    given = KeyOptions(**_take(arguments, KeyOptions))
    message = MessageOptions(**_take(arguments, MessageOptions))
    message.check(suite, given, offset)
    given.check(suite, decrypt, offset)
    how = PasswordOptions(**arguments)
    how.check(given.password is not None, decrypt)
    cluster.check_options(scheduler, tls)
    if scheduler is not None:
        parts.check_can_be_cut(suite, decrypt, has_sectors=bool(sectors.keywords["sector_size"]))
        _check_suits_a_cluster(src, dst, base64, device)
    if not decrypt and not base64:
        job_files.check_not_to_terminal(dst)

    placing: dict[str, Any] = {"offset": offset, "pad": not no_pad, **sectors.keywords}
    key_file = given.key_file or given.raw_key_file
    key_files = ({keys.KEY_FILE: key_file} if key_file else {}) | message.files
    with contextlib.ExitStack() as stack:
        # Ahead of any prompt, unlike a card, which others can use meanwhile.
        remote = None if scheduler is None else stack.enter_context(cluster.connect(scheduler, tls))
        source, sink = stack.enter_context(
            job_files.open_files(src, dst, key_files, given.password, decrypt, named=bool(remote))
        )
        output = Base64Sink(sink) if base64 and not decrypt else sink
        if not suite.mode.streams:
            data = (
                screened(source, base64, None if as_is else WITH_KEY, True) if decrypt else source
            )
            output.write(message.output(suite, decrypt, given, data, device))
            if isinstance(output, Base64Sink):
                output.finish()
            return
        if decrypt:
            if not force:
                job_files.check_nothing_is_lost(dst)
            task, data = _start_decrypting(given, how, suite, source, base64, as_is)
            with remote or Card(device) as card, job_files.progress_bar(source):
                card.decrypt_file(suite.name, task.key, data, sink, iv=task.iv, **placing)
            if sink.is_draft and not force:  # a file may have taken the name in the meantime
                job_files.check_nothing_is_lost(dst)
            return

        task, header = _start_encrypting(given, how, suite, source)
        with remote or Card(device) as card, job_files.progress_bar(source):
            if isinstance(card, Cluster):
                output.write(header)
            elif header:  # which waits until the card has passed its checks
                card.run(lambda _: output.write(header), task.suite.name)
            encrypt_file = functools.partial(card.encrypt_file, fresh_key=task.fresh_key)
            encrypt_file(suite.name, task.key, source, output, iv=task.iv, **placing)
        if isinstance(output, Base64Sink):
            output.finish()
    _warn_of_weakness(suite, output.count - len(header))


def _check_suits_a_cluster(
    src: str | None, dst: str | None, base64: bool, device: str | None
) -> None:
    if device is not None:
        raise UsageError("with --cluster, each worker has its own --device: leave it out here")
    if base64:
        raise UsageError("a cluster cannot share out base64: convert it with `base64` instead")
    shared_files.check_are_files(options.or_stream(src, STDIN), options.or_stream(dst, STDOUT))


def _take(arguments: dict[str, Any], kind: type) -> dict[str, Any]:
    """Remove and return those that are the fields of this dataclass."""
    return {field.name: arguments.pop(field.name) for field in dataclasses.fields(kind)}


def _start_encrypting(
    given: KeyOptions, how: PasswordOptions, suite: Suite, source: Source
) -> tuple[Task, bytes]:
    """The task, and what goes in front of its output."""
    if given.password is None:
        return given.keyed_task(suite, decrypt=False), b""
    password = passwords.read_password(
        given.password, is_new=True, data=source.status, key_bytes=suite.key_bytes
    )
    salt = os.urandom(openssl_format.SALT_BYTES)
    return how.derivation.task(suite, False, password, salt), openssl_format.MAGIC + salt


def _start_decrypting(
    given: KeyOptions, how: PasswordOptions, suite: Suite, source: Source, base64: bool, as_is: bool
) -> tuple[Task, Source]:
    """The task, and the ciphertext with no header and no base64."""
    if given.password is None:
        task = given.keyed_task(suite, decrypt=True)
        return task, screened(source, base64, None if as_is else WITH_KEY, True)
    ask = passwords.when_needed(given.password, as_typed=False)
    advice = WITH_NO_SALT if how.no_salt else WITH_SALT
    may_insist = how.no_salt or how.salt is not None  # otherwise the header would still be missing
    data = screened(source, base64, None if as_is else advice, may_insist)
    return how.derivation.task(suite, True, ask("Password"), how.take_salt(data)), data


def _warn_of_weakness(suite: Suite, size: int) -> None:
    if suite.mode.warning:
        log.warning("warning: %s", suite.mode.warning)
    safe_bits = suite.cipher.block_bits // 2 - _BIRTHDAY_MARGIN_BITS
    if size > suite.cipher.block_bytes << safe_bits:
        limit = f"2^{safe_bits} blocks under one {suite.cipher.title} key"
        log.warning("warning: more than %s are unsafe; prefer a cipher with larger blocks", limit)
