"""The designs by name: those in each cipher.toml, their suffixes, and images of several ciphers."""

import difflib
import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from cipherpipe.catalogue.ciphers import (
    OPTIONAL_MODES,
    Cipher,
    Entry,
    ciphers,
    numbered,
)
from cipherpipe.catalogue.core_kinds import kind_of
from cipherpipe.catalogue.design import Design, mode_bits
from cipherpipe.errors import UsageError
from cipherpipe.files.paths import HW
from cipherpipe.files.small_files import decode

LONGEST_NAME = 100  # of one cipher's design
MOST_CIPHERS = 8  # in one image
COMBINATIONS = HW / "shell" / "combinations.toml"

_SUFFIX_FIELDS = {"u": "unroll", "s": "stages", "x": "lanes", "k": "slots", "w": "bus_bits"}
_SUFFIX = re.compile(rf"(.+)-([{''.join(_SUFFIX_FIELDS)}])([0-9]{{1,4}})")
_MODE_SUFFIX = re.compile(rf"-no({'|'.join(OPTIONAL_MODES)})(?=-|\Z)")
_KEY_SUFFIX = re.compile(r"-key([0-9]{1,4})(?=-|\Z)")


@functools.cache
def catalogue() -> dict[str, Design]:
    return {
        name: _from_entry(cipher, name, entry)
        for cipher in ciphers().values()
        for name, entry in cipher.designs.items()
    }


def _from_entry(cipher: Cipher, name: str, entry: Entry) -> Design:
    try:
        if not name.startswith((f"{cipher.name}-", *(f"{key.name}-" for key in cipher.keys))):
            raise UsageError(f"{name} must start with {cipher.name}-")
        sizes = (
            cipher.key_bits_of(cipher.cores[entry.core]) if entry.core < len(cipher.cores) else ()
        )
        key_bits = sizes if entry.key_bits is None else tuple(sorted(entry.key_bits))
        if not key_bits or not set(key_bits) <= set(sizes):
            raise UsageError(f"{name} names a key size or a core that the cipher lacks")
        depth = kind_of(cipher.cores[entry.core]).shape(name, entry, cipher.key(key_bits[-1]))
        shape = *depth, key_bits, entry.decrypt, entry.lanes
        design = Design(name, cipher, *shape, entry.bus_bits, entry.core, entry.stages_for)
        design = replace(design, released_lanes=entry.released_lanes)
        design = replace(design, slots=entry.slots, released_slots=1)
        if entry.optional_modes is not None:
            design = replace(design, optional_modes=entry.optional_modes)
        elif entry.decrypt:
            design = replace(design, optional_modes=cipher.optional_modes_of(design.core))
        for target in ("", *entry.stages_for):
            design.built_for(target).check()
    except UsageError as error:
        raise UsageError(f"{cipher.folder / 'cipher.toml'}: {error}") from None
    return design


@functools.cache
def combinations() -> dict[str, Design]:
    """The named images that hold several ciphers."""
    try:
        table = msgspec.toml.decode(decode(COMBINATIONS.read_bytes()), type=dict[str, list[str]])
        # Images that were built under these names before there were slots still go by them.
        return {
            name: _combined(name, [replace(_find_one(part), released_slots=1) for part in parts])
            for name, parts in table.items()
        }
    except (OSError, ValueError, msgspec.MsgspecError, UsageError) as error:
        raise UsageError(f"{COMBINATIONS}: {error}") from error


def _combined(name: str, parts: Sequence[Design]) -> Design:
    if not 2 <= len(parts) <= MOST_CIPHERS:
        raise UsageError(f"an image of several ciphers holds 2 to {MOST_CIPHERS}, not {len(parts)}")
    # Names that went together before some of them got more lanes still do.
    released = [part.as_released() for part in parts]
    if len(set(map(_word_bits, parts))) > 1 and len(set(map(_word_bits, released))) == 1:
        parts = released
    first, *further = parts
    for count, part in enumerate(further, 1):
        if any(earlier.cipher is part.cipher for earlier in parts[:count]):
            raise UsageError(f"an image holds each cipher once, and {part.name} repeats one")
        words = _word_bits(first), _word_bits(part)
        if words[0] != words[1]:
            raise UsageError(
                f"an image's ciphers need words of one width, but {first.name} has {words[0]} bits "
                f"and {part.name} {words[1]}: change the lanes with -xN"
            )
        if part.bus_bits != first.bus_bits:
            raise UsageError(f"an image has one bus: use {part.name}-w{first.bus_bits}")
    return replace(first, name=name, further=tuple(further), part_name=first.name)


def _word_bits(design: Design) -> int:
    return design.lanes * design.cipher.block_bits


def together(parts: Sequence[Design]) -> Design:
    """The image that holds these, under its own name if it has one."""
    if len(parts) == 1:
        return parts[0]
    image = _combined("+".join(part.name for part in parts), parts)
    return next((named for named in combinations().values() if named.is_built_as(image)), image)


def with_bus(design: Design, bits: int) -> str:
    """The name of the same design on a bus of this width."""
    return "+".join(f"{part.name}-w{bits}" for part in design.parts)


def default_design(cipher: Cipher) -> Design:
    return catalogue()[cipher.default_design]


def from_parameters(parameters: Mapping[str, int]) -> Design | None:
    """The named design that a shell with these parameters is. None for an unknown cipher."""
    cipher, core = numbered(parameters["Cipher"]), parameters.get("Core", 0)
    key_bits = cipher.key_bits_in(parameters["KeySizes"]) if cipher else ()
    if not cipher or not key_bits or not 0 <= core < len(cipher.cores):
        return None
    shape = parameters["Unroll"], parameters["Stages"], key_bits, bool(parameters["Decrypt"])
    design = Design("", cipher, *shape, parameters["Lanes"], parameters["BusWidth"], core)
    modes = (mode for mode in OPTIONAL_MODES if mode_bits([mode]) & parameters.get("Modes", 0))
    slots = parameters.get("Slots") or 1  # the register of an image without slots reads 0
    return _named(replace(design, optional_modes=frozenset(modes), slots=slots))


def find_design(name: str) -> Design:
    """Look up one cipher's design, several joined by +, or the name of such a combination."""
    typed = name.strip().lower()
    if "+" in typed:
        parts = typed.split("+", MOST_CIPHERS)
        return _combined(typed, [_find_one(part) for part in parts])
    if typed.startswith(tuple(ciphers())):
        return _find_one(typed)
    return combinations().get(typed) or _find_one(typed, combinations())


def _find_one(name: str, known: Iterable[str] = ()) -> Design:
    """A catalogue name, which may be followed by -keyN, -noMODE, -uN, -sN, -xN, -kN and -wN.

    `known` are other names that may have been meant.
    """
    typed = base = name.strip().lower()
    if len(typed) > LONGEST_NAME:
        raise UsageError(f"a design's name is limited to {LONGEST_NAME} characters")
    if key := None if base in catalogue() else _KEY_SUFFIX.search(base):
        base = base[: key.start()] + base[key.end() :]
    left_out, base = _MODE_SUFFIX.findall(base), _MODE_SUFFIX.sub("", base)
    changes: dict[str, Any] = {}
    while base not in catalogue() and (suffix := _SUFFIX.fullmatch(base)):
        base = suffix[1]
        changes.setdefault(_SUFFIX_FIELDS[suffix[2]], int(suffix[3]))
    if base not in catalogue():
        nearest = difflib.get_close_matches(base, [*catalogue(), *known], n=1)
        hint = f"did you mean {nearest[0]}? " if nearest else ""
        raise UsageError(f"unknown design {typed!r}: {hint}`cipherpipe designs` lists them")
    if "stages" in changes:
        changes["stages_for"] = {}
    if "slots" in changes:
        changes["released_slots"] = None
    design = catalogue()[base]
    if "lanes" in changes:
        changes["released_lanes"] = None
    elif changes.get("unroll", design.unroll) not in design.legal_unrolls:
        design = design.as_released()
    if key:
        sizes = design.cipher.key_bits_of(design.core)
        if int(key[1]) not in sizes:
            choices = ", ".join(map(str, sizes))
            raise UsageError(f"{typed}: the key size must be one of {choices}, not {key[1]}")
        design = design.with_key(int(key[1]))
    modes = design.optional_modes.difference(left_out)
    design = replace(design, name=typed, optional_modes=modes, **changes)
    design.check()
    return design


def _named(design: Design) -> Design:
    """With the shortest name that `find_design` maps to its parameters."""
    bases = [known for known in catalogue().values() if known.core is design.core]
    bases += [known.with_key(design.key_bits[0]) for known in bases]
    names = [
        known.name
        + _left_out(known, design)
        + "".join(
            f"-{letter}{getattr(design, name)}"
            for letter, name in _SUFFIX_FIELDS.items()
            if getattr(design, name) != getattr(known, name)
        )
        for known in bases
        if (known.key_bits, known.decrypt, known.architecture)
        == (design.key_bits, design.decrypt, design.architecture)
        and design.optional_modes <= known.optional_modes
    ]
    fallback = f"{design.cipher.name}-{design.architecture}-custom"
    return replace(design, name=min(names, key=len, default=fallback))


def _left_out(known: Design, design: Design) -> str:
    """An image with no optional mode may be from before them, and keeps the name that it had."""
    missing = known.optional_modes - design.optional_modes if design.optional_modes else ()
    return "".join(f"-no{mode}" for mode in sorted(missing))
