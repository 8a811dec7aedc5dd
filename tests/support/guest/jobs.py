"""Jobs for the guest's card, judged by OpenSSL on the host."""

import functools
import subprocess

from support.emulator.images import make_image
from support.emulator.user import CABLE, ENCRYPT, IV, KEY, noise

FILES = "-i", "plain", "-o", "sealed"
LONG_JOB = 6 << 20  # more than a batch, whatever the driver


@functools.cache
def by_openssl(size):
    command = "openssl", "enc", "-aes-128-ctr", "-K", KEY.hex(), "-iv", IV.hex()
    return subprocess.run(command, input=noise(size), capture_output=True, check=True).stdout


def check_output(guest, size, name="sealed"):
    matches = guest.read(name) == by_openssl(size)  # apart, or pytest would diff megabytes
    assert matches


def check_encrypts(guest, size=100_000, *arguments, **options):
    """Returns what it said on standard error."""
    guest.write("short", noise(size))
    ended = guest.run(*ENCRYPT, "-i", "short", "-o", "short.out", *arguments, **options)
    assert ended.status == 0, ended.errors
    check_output(guest, size, "short.out")
    return ended.errors


def held_in_mid_transfer(guest, after=1 << 20, **options):
    """Start a long job, and return its process when the card stands still with a read open."""
    if "plain" not in guest.shell("ls"):
        guest.write("plain", noise(LONG_JOB))
    card = guest.card
    card.hold_after(after)
    pid = guest.start(*ENCRYPT, *FILES, **options)
    guest.wait_while_running(pid, lambda: card.is_held and card.core.c2h.descriptor)
    return pid


def load(guest, folder, design, *arguments):
    """As root, with a new image of that design. Returns how the command ended."""
    image = make_image(folder, design)
    for file in (image, image.with_suffix(".json")):
        guest.write(f"../../run/{file.name}", file.read_bytes())
    return guest.run("load", f"/run/{image.name}", *CABLE, *arguments, who="root")
