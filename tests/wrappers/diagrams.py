"""Timing diagrams of a wrapper's simulated pins, as docs/axi-stream.md shows them."""

import itertools

LABEL_WIDTH, COLUMN_WIDTH = 15, 6


def _bit(value):
    return "1" if value else "."


def _channel(trace, prefix, pin, names, users):
    """Its rows. `names` and `users` are for the transfers in turn."""
    rows, moved = {}, 0
    for pins in trace:
        channel = getattr(pins, pin)
        cells = {"tvalid": _bit(channel.valid), "tready": _bit(channel.ready)}
        payload = {"tdata": names[moved] if channel.valid else ""}
        if pin != "key":
            payload |= {"tkeep": f"{channel.keep:04x}", "tlast": _bit(channel.last)}
            payload["tuser"] = users(moved, channel) if channel.valid else ""
        cells |= {name: cell if channel.valid else "" for name, cell in payload.items()}
        for name, cell in cells.items():
            rows.setdefault(f"{prefix}_{name}", []).append(cell)
        moved += channel.valid and channel.ready
    return rows


def fault(_, channel):
    return str(channel.user[0])


def part_and_fault(_, channel):
    return f"{channel.user[0] >> 4},{channel.user[0] & 15}"


def draw(trace, beats_in, users_in, beats_out, users_out):
    """Clocks in which nothing changes are left out."""
    rows = _channel(trace, "s_key", "key", ["K"], None)
    if not any(pins.key.valid for pins in trace):
        rows = {}
    rows |= _channel(trace, "s_axis", "into", beats_in.split(), lambda n, _: users_in[n])
    rows |= _channel(trace, "m_axis", "out", beats_out.split(), users_out)

    columns = []
    clocked = enumerate(zip(*rows.values(), strict=True))
    for _, group in itertools.groupby(clocked, lambda column: column[1]):
        alike = [(str(clock), *cells) for clock, cells in group]
        columns += alike if len(alike) < 3 else [(f"{alike[0][0]}..", *alike[0][1:])]
    return "\n".join(
        (label.ljust(LABEL_WIDTH) + "".join(cell.ljust(COLUMN_WIDTH) for cell in cells)).rstrip()
        for label, *cells in zip(["clock", *rows], *columns, strict=True)
    )
