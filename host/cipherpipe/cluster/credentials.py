"""The TLS file that a cluster's members share.

Dask lets each member run code on every other, so a certificate for each role would part nothing.
"""

import datetime
import os
import stat
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from cipherpipe.errors import UsageError
from cipherpipe.files.wording import quoted
from cipherpipe.formats.secret_files import read_secret_file, secret_file_status

TLS_FILE = "the TLS file"

_PEM = serialization.Encoding.PEM
_CLOCK_SKEW = datetime.timedelta(days=1)


def new_credentials(days: int) -> bytes:
    """A private key and a certificate that it has signed itself, in PEM."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string(f"CN=cipherpipe cluster {os.urandom(4).hex()}")
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - _CLOCK_SKEW,
        not_valid_after=now + datetime.timedelta(days=days),
    ).sign(key, hashes.SHA256())
    form = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(_PEM, *form) + certificate.public_bytes(_PEM)


def tls_file(given: str | os.PathLike[str] | None) -> str | None:
    return (os.environ.get("CIPHERPIPE_TLS") or None) if given is None else os.fspath(given)


def read_certificates(path: str) -> str:
    """Those in the file, which are all to be trusted. The first must go with its key.

    It is checked here, as OpenSSL names no cause, and would prompt for a locked key's passphrase.
    """
    mode = secret_file_status(path, TLS_FILE).st_mode
    label = f"{TLS_FILE} {quoted(path)}"
    if not stat.S_ISREG(mode) or "\n" in str(Path(path).absolute()):
        raise UsageError(f"{label} must be a regular file, with no line break in its name")
    content = read_secret_file(path, TLS_FILE)
    try:
        key = serialization.load_pem_private_key(content, None)
        certificates = x509.load_pem_x509_certificates(content)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise UsageError(
            f"{label} must hold a private key with no passphrase and its certificate, as PEM in "
            "ASCII: make one with `cipherpipe cluster keygen`, and copy it as it is"
        ) from None
    if certificates[0].public_key() != key.public_key():
        raise UsageError(f"the first certificate in {label} does not belong to its key")
    if (end := certificates[0].not_valid_after_utc) < datetime.datetime.now(datetime.UTC):
        raise UsageError(
            f"{label} expired on {end:%Y-%m-%d}: make another with `cipherpipe cluster keygen`"
        )
    if mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UsageError(
            f"other users have access to {label}, and could run programs on every host of the "
            "cluster: give it mode 600"
        )
    return "".join(certificate.public_bytes(_PEM).decode() for certificate in certificates)
