"""cp_cipher_pkg, the SystemVerilog package that tells the shell the traits of a design's ciphers.

Nothing here has a default. A function that the core's package lacks stops the compiler by name.
"""

from cipherpipe.catalogue.ciphers import OPTIONAL_MODES, TWO_CORE_MODE, Cipher, Core, Key
from cipherpipe.catalogue.core_kinds import kind_of
from cipherpipe.catalogue.design import SECTOR_BLOCKS, Design, mode_bits

_PACKAGE = """\
// What the shell knows of {core.top}. Written from its cipher.toml: do not edit.
package cp_cipher_pkg;
  import cp_traits_pkg::*;

  localparam int Cipher = {cipher.number};
  localparam int Core = {core_number};
  localparam logic [2:0] AllKeySizes = 3'b{all_key_sizes:03b};
  localparam logic [3:0] AllModes = 4'b{all_modes:04b};
  localparam bit HasLanes = 1'b{has_lanes:d};
  localparam int MostSlots = {core.max_slots};

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int default_unroll(logic [2:0] key_sizes);
{default_unrolls}
    return 0;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  function automatic int default_stages(bit decrypt);
    return decrypt ? {stages} : {forward_stages};
  endfunction

{traits}
  function automatic further_t further();
    further       = '0;
    further.count = {further_count};
{further}\
  endfunction
endpackage
"""

_TRAITS_FUNCTION = """\
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic traits_t {name}(
      logic [2:0] key_sizes, bit decrypt, int unroll, int stages, int lanes,
      logic [3:0] modes = '0, int slots = 1);
    key_traits_t key_0 = '0, key_1 = '0, key_2 = '0;
    tweak_traits_t tweak = '0;
    cp_mode_pkg::operations_t operations = cp_mode_pkg::only(cp_mode_pkg::OpSync);
{operations}
{keys}
{tweak}\
    return '{{
        cipher: {number},
        core: {core_number},
        engine: {engine},
        operations: decrypt ? operations : cp_mode_pkg::without_inverse(operations),
        block_bits: {cipher.block_bits},
        keys: {{key_2, key_1, key_0}},
        stream: {stream},
        tweak: tweak,
        nonces_and_tags: 1'b{core.nonces_and_tags:d},
        slot_rows: {core.slot_rows},
        key_sizes: key_sizes,
        decrypt: decrypt,
        unroll: unroll,
        stages: stages,
        lanes: lanes,
        slots: slots
    }};
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
"""

_TWEAK = """\
    // XTS's second core only encrypts. It has the fewest rounds that keep ahead of the main one.
    if (modes[{bit}]) begin
      tweak.unroll = unroll;
{folds}
      tweak.stages = stages > {usual} ? {most_forward} : {usual_forward};
      if (tweak.stages > stages) tweak.stages = stages;
      tweak.latency = {package}::latency(
          tweak.unroll, tweak.stages, int'(cp_common_pkg::largest_key_size(key_sizes)));
    end
"""

_FOLD = """\
      if ({unroll} < unroll && {unroll} * {blocks} > unroll * lanes
          && key_0.rounds % {unroll} + key_1.rounds % {unroll} + key_2.rounds % {unroll} == 0)
        tweak.unroll = {unroll};"""

_KEY = """\
    if (key_sizes[{key.index}]) begin
      key_{key.index} = '{{
          bytes: {key_bytes},
          rounds: {key.rounds},
          latency: {latency},
          key_clocks: {key_clocks}
      }};
    end"""

_STREAM = """\
'{{
            word_bits: {word_bits},
            iv_bits: {iv_bits},
            msb_first: 1'b{core.msb_first:d},
            resumable: 1'b{core.is_resumable:d}
        }}"""

_FURTHER = """\
    further.ciphers[{place}] = {name}(
        3'd{KeySizes}, 1'b{Decrypt:d}, {Unroll}, {Stages}, {Lanes}, 4'd{Modes}, {Slots});
"""

# By engine, the function that gives a mode's operations, where that is not cp_mode_pkg's.
_OWN_OPERATIONS = {"aead": "{package}::operations()"}


def text(design: Design) -> str:
    cipher, core, keys = design.cipher, design.core, _keys(design)
    functions = {"traits": design} | {_function_name(part): part for part in design.further}
    stages = _stages(core)
    return _PACKAGE.format(
        cipher=cipher,
        core=core,
        core_number=design.core_number,
        all_key_sizes=sum(1 << key.index for key in keys),
        all_modes=mode_bits(cipher.optional_modes_of(core)),
        has_lanes=design.kind.has_lanes(core),
        default_unrolls="\n".join(
            f"    if (key_sizes[{key.index}]) return {design.kind.default_unroll(core, key)};"
            for key in reversed(keys)
        ),
        stages=stages["usual"],
        forward_stages=stages["usual_forward"],
        traits="\n".join(_traits_function(name, part) for name, part in functions.items()),
        further_count=len(design.further),
        further="".join(_further(place, part) for place, part in enumerate(design.further)),
    )


def _keys(design: Design) -> list[Key]:
    return [design.cipher.key(bits) for bits in design.cipher.key_bits_of(design.core)]


def _stages(core: Core) -> dict[str, int]:
    most_forward = _first_given(core.max_stages_forward, core.max_stages)
    return {
        "usual": _first_given(core.default_stages, core.max_stages),
        "usual_forward": _first_given(
            core.default_stages_forward, core.default_stages, most_forward
        ),
        "most_forward": most_forward,
    }


def _function_name(part: Design) -> str:
    return f"traits_of_cipher_{part.cipher.number}"


def _further(place: int, part: Design) -> str:
    values = {"Modes": 0, "Slots": 1} | part.shell_parameters
    return _FURTHER.format(place=place, name=_function_name(part), **values)


def _traits_function(name: str, design: Design) -> str:
    cipher, core, is_first = design.cipher, design.core, name == "traits"
    keys = "\n".join(_key_traits(core, key) for key in _keys(design))
    if not is_first:  # the package's default_unroll() is the first cipher's
        own = design.kind.default_unroll(core, cipher.key(max(design.key_bits)))
        keys = keys.replace("default_unroll(key_sizes)", str(own))
    return _TRAITS_FUNCTION.format(
        name=name,
        cipher=cipher,
        core=core,
        number="Cipher" if is_first else cipher.number,
        core_number="Core" if is_first else design.core_number,
        engine=f"{design.engine.title()}Engine",
        stream=_stream_traits(cipher, core),
        operations="\n".join(_operations(design)),
        keys=keys,
        tweak=_tweak_traits(core) if TWO_CORE_MODE in cipher.modes_of(core) else "",
    )


def _tweak_traits(core: Core) -> str:
    """The later of its choices win, so they come with the largest first."""
    unrolls = sorted(core.unrolls, reverse=True) if core.folds else []
    folds = "\n".join(_FOLD.format(unroll=each, blocks=SECTOR_BLOCKS) for each in unrolls)
    bit = OPTIONAL_MODES.index(TWO_CORE_MODE)
    return _TWEAK.format(bit=bit, folds=folds, package=core.package, **_stages(core))


def _key_traits(core: Core, key: Key) -> str:
    latency, key_clocks = kind_of(core).timing(core, key)
    return _KEY.format(key=key, key_bytes=key.bits // 8, latency=latency, key_clocks=key_clocks)


def _stream_traits(cipher: Cipher, core: Core) -> str:
    if not core.is_stream:
        return "'0"
    word_bits = core.word_bits or "unroll * lanes"
    return _STREAM.format(core=core, word_bits=word_bits, iv_bits=cipher.iv_bits_of(core))


def _operations(design: Design) -> list[str]:
    lines, function = [], _OWN_OPERATIONS.get(design.engine, "cp_mode_pkg::{mode}_operations()")
    for mode in design.cipher.modes_of(design.core):
        call = function.format(mode=mode, package=design.core.package)
        built = f"if (modes[{OPTIONAL_MODES.index(mode)}]) " if mode in OPTIONAL_MODES else ""
        lines.append(f"    {built}operations |= {call};")
    return list(dict.fromkeys(lines))


def _first_given(*choices: int | None) -> int:
    return next((choice for choice in choices if choice is not None), 0)
