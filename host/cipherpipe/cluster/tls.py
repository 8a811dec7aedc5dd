"""Dask's security settings, and a first handshake that can say what is wrong with a scheduler."""

import logging
import os
import socket
import ssl
import time
from pathlib import Path

from distributed import Security

from cipherpipe.cluster import credentials
from cipherpipe.cluster.address import Address
from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.files.wording import reason, trying_to

log = logging.getLogger(__name__)

ANSWER_SECONDS = 20.0  # for a scheduler or a worker that is up

_RETRY_SECONDS = 0.2


def security_for(role: str, tls: str | os.PathLike[str] | None) -> Security:
    """With no file, a cluster that already runs Dask has its certificates in Dask's settings."""
    if (path := credentials.tls_file(tls)) is None:
        security = Security(require_encryption=True)
    else:
        trusted, file = credentials.read_certificates(path), str(Path(path).absolute())
        security = Security(
            require_encryption=True,
            tls_ca_file=trusted,
            tls_min_version=ssl.TLSVersion.TLSv1_3,
            tls_max_version=None,
            **{f"tls_{role}_cert": file, f"tls_{role}_key": file},
        )
    with trying_to("load the cluster's certificate", UsageError):
        if not security.get_connection_args(role)["ssl_context"]:
            raise UsageError(
                "a cluster needs TLS: add --tls FILE or set CIPHERPIPE_TLS, with the file from "
                "`cipherpipe cluster keygen`"
            )
    return security


def check_scheduler(address: Address, security: Security, role: str, patience: float = 0) -> None:
    """Dask would try again until its time-out, and then name no cause."""
    context = security.get_connection_args(role)["ssl_context"]
    try:
        with _reach(address, patience) as plain:
            context.wrap_socket(plain).close()
    except ssl.SSLCertVerificationError as error:
        raise DeviceError(
            f"the scheduler at {address} is not trusted ({error.verify_message}): "
            "every member of a cluster needs a copy of the same TLS file"
        ) from error
    except (ssl.SSLError, ConnectionResetError) as error:
        raise DeviceError(
            f"there is no TLS 1.3 at {address}: is that the scheduler's port, and does it use TLS?"
        ) from error
    except OSError as error:
        raise DeviceError(f"no scheduler answers at {address}: {reason(error)}") from error


def _reach(address: Address, patience: float) -> socket.socket:
    deadline, has_said_so = time.monotonic() + patience, False
    while True:
        try:
            return socket.create_connection(address, ANSWER_SECONDS)
        except ConnectionRefusedError:
            if time.monotonic() >= deadline:
                raise
        if not has_said_so:
            log.warning("waiting up to %.0f s for a scheduler at %s", patience, address)
        has_said_so = True
        time.sleep(_RETRY_SECONDS)
