"""Read every signal and RAM word of a running simulation.

It asks VPI itself for their names, because cocotb cannot list Verilator's generate loops.
"""

import ctypes

from cocotb.handle import ArrayObject

FULL_NAME, REG, INTERNAL_SCOPE = 3, 48, 92  # from vpi_user.h

_vpi = ctypes.CDLL(None)
_vpi.vpi_handle_by_name.restype = _vpi.vpi_iterate.restype = _vpi.vpi_scan.restype = ctypes.c_void_p
_vpi.vpi_get_str.restype = ctypes.c_char_p


def _children(kind, scope):
    iterator = ctypes.c_void_p(_vpi.vpi_iterate(kind, scope))
    while iterator and (child := _vpi.vpi_scan(iterator)):
        yield ctypes.c_void_p(child)


def _names(scope):
    for signal in _children(REG, scope):
        yield _vpi.vpi_get_str(FULL_NAME, signal).decode()
    for inner in _children(INTERNAL_SCOPE, scope):
        yield from _names(inner)


def _value(signal):
    return list(map(_value, signal)) if isinstance(signal, ArrayObject) else str(signal.value)


def state(dut):
    top = ctypes.c_void_p(_vpi.vpi_handle_by_name(dut._name.encode(), None))
    return {name: _value(dut[name.partition(".")[2]]) for name in _names(top)}


def differing(pair):
    """The names of the signals and RAMs in which two states differ."""
    first, second = pair
    return sorted(name for name, value in first.items() if value != second[name])
