"""Where a scheduler or a worker listens. Only TLS on one named interface will do."""

import ipaddress
import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from cipherpipe.errors import DeviceError, UsageError
from cipherpipe.files.wording import reason

SCHEDULER_PORT = 8786  # Dask's own


class Address(NamedTuple):
    host: str
    port: int

    @property
    def bracketed_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    def __str__(self) -> str:
        return f"tls://{self.bracketed_host}:{self.port}"


def find_address(text: str, usual_port: int = SCHEDULER_PORT) -> Address:
    """From HOST, HOST:PORT or tls://HOST:PORT."""
    address = _parse(text, usual_port)
    try:
        found = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise DeviceError(f"cannot find the host {address.host}: {reason(error)}") from error
    # Dask would find out which of its addresses to go by with a socket aimed at a public server.
    if any(_is_wildcard(str(entry[4][0])) for entry in found):
        raise UsageError(
            f"{address.host} stands for every interface: give the name or the address by which "
            "the other hosts know this one"
        )
    return address


def _is_wildcard(number: str) -> bool:
    parsed = ipaddress.ip_address(number)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_unspecified


def _parse(text: str, usual_port: int) -> Address:
    if not isinstance(text, str):
        raise UsageError(f"a cluster's address must be a string, not {type(text).__name__}")
    text = text.strip()
    try:
        url = urlsplit(text if "://" in text else f"tls://{text}")
        host, port = url.hostname, usual_port if url.port is None else url.port
    except ValueError:
        host = None
    else:
        if url.scheme != "tls":
            raise UsageError(
                "a cluster is reached only by tls://, since keys travel to it: start its scheduler "
                "with `cipherpipe cluster scheduler`, or give Dask's own a certificate"
            )
    if not host or not host.isprintable() or "@" in text or url.path.strip("/") or url.query:
        raise UsageError("a cluster's address is HOST or HOST:PORT, with IPv6 in brackets")
    return Address(host, port)


def own_host_towards(peer: Address) -> str:
    """This host's address on the way to `peer`. Nothing is sent."""
    family, kind, _, _, place = socket.getaddrinfo(*peer, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as probe:
        probe.connect(place)
        return str(probe.getsockname()[0])
