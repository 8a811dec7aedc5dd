"""What the commands that are about a card itself do when --device names several."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import click

from cipherpipe.cli import printing
from cipherpipe.device.locate import device_name
from cipherpipe.device.pool_names import card_names
from cipherpipe.errors import DeviceError, UsageError

Command = Callable[..., None]
T = TypeVar("T")


def only_card(device: str | None) -> str | None:
    """`all` will do in a machine with one."""
    if (names := card_names(device)) and len(names) > 1:
        raise UsageError(
            f"`{click.get_current_context().command_path}` takes one card at a time: "
            f"run it with --device for each of {', '.join(names)}"
        )
    return names[0] if names else device


def one_card(command: Command) -> Command:
    @functools.wraps(command)
    def run(device: str | None, **given: Any) -> None:
        command(device=only_card(device), **given)

    return run


def each_card(command: Command) -> Command:
    """Run it for one card after another, past any that fails. Their JSON becomes one object."""

    @functools.wraps(command)
    def run(device: str | None, as_json: bool, **given: Any) -> None:
        if (names := card_names(device)) is None:
            command(device=device, as_json=as_json, **given)
            return
        entries, problems = list[dict[str, Any]](), list[str]()
        for name in names:
            if entries and not as_json:
                printing.print_text("")
            entries.append(entry := {"device": name})
            try:
                with printing.json_into(entry):
                    command(device=name, as_json=as_json, **given)
            except DeviceError as error:
                entry["problem"] = str(error)
                problems.append(f"card {len(entries)} ({name}): {error}")
        if as_json:
            device = ",".join(entry["device"] for entry in entries)
            printing.print_json({"device": device, "cards": entries})
        if problems:
            raise DeviceError("; ".join(problems))

    return run


def each_finding(examine: Callable[[str | None], list[T]], device: str | None) -> list[T]:
    """For `doctor`, whose findings name their cards. Those about the machine come once."""
    if device_name(device).lower() == "all":
        return examine("auto")  # which also finds the cards that are not ready
    names = card_names(device) or [device_name(device)]
    return list(dict.fromkeys(finding for name in names for finding in examine(name)))
