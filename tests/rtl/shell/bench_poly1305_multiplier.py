"""cp_poly1305_multiplier alone, with the largest limbs it allows: messages seldom get there."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

P = 2**130 - 5
LIMBS, LIMB_BITS, LIMB_ROOM = 10, 13, 15
LIMIT = 2**LIMB_BITS + 16


def packed(limbs):
    return sum(limb << n * LIMB_ROOM for n, limb in enumerate(limbs))


def unpacked(bits):
    return [bits >> n * LIMB_ROOM & 2**LIMB_ROOM - 1 for n in range(LIMBS)]


def number(limbs):
    return sum(limb << n * LIMB_BITS for n, limb in enumerate(limbs))


def extremes(limit):
    """All limbs full, the even ones, the odd ones, none, and each alone."""
    chosen = [range(LIMBS), range(0, LIMBS, 2), range(1, LIMBS, 2), [], *zip(range(LIMBS))]
    return [[(limit - 1) * (n in full) for n in range(LIMBS)] for full in chosen]


def mixed(limit):
    return [random.choice((0, limit - 1, random.randrange(limit))) for _ in range(LIMBS)]


@cocotb.test
async def products_are_right_and_small_enough_to_go_round_again(dut):
    gap, latency = (10, 16) if int(dut.Serial.value) else (1, 12)
    factors = [(a, b) for a in extremes(2 * LIMIT) for b in extremes(LIMIT)]
    factors += [(mixed(2 * LIMIT), mixed(LIMIT)) for _ in range(500)]
    due = {1 + n * gap: pair for n, pair in enumerate(factors)}

    Clock(dut.clk_i, 2, "ps", impl="gpi").start()
    for clock in range(max(due) + latency + 1):
        await FallingEdge(dut.clk_i)
        dut.valid_i.value = clock in due
        dut.a_i.value = packed(due[clock][0] if clock in due else mixed(2 * LIMIT))
        dut.b_i.value = packed(due[clock + 1][1] if clock + 1 in due else mixed(LIMIT))
        if clock - latency in due:
            a, b = due[clock - latency]
            product = unpacked(int(dut.product_o.value))
            assert number(product) % P == number(a) * number(b) % P, (a, b)
            assert max(product) < LIMIT, (a, b)
