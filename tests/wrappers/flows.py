"""Traffic for a wrapper with key slots, and what must come of it by the rules of its page.

The answers come from outside libraries. Only the slots' rules are modelled here.
"""

from cipherpipe.catalogue.wrappers import Fault
from wrappers import aead_messages, cipher_messages
from wrappers.bench import Beat, Key

INVERTED = "ecb", "cbc", "xts"  # the modes that decrypt with the inverse cipher


class Traffic:
    """Keys and messages in the order in which they are to be offered."""

    def __init__(self, bench, opened_share=0.5):
        self.opened_share = opened_share
        self.bench, self.rng, self.is_aead = bench, bench.rng, bench.design.engine == "aead"
        self.items, self.expected = [], []
        self.held = {}  # by slot: a Use, or the fault of its key

    def new_use(self, bits=None, mode="ctr", decrypt=False):
        design = self.bench.design
        return cipher_messages.use(design, self.rng, mode, decrypt, bits or max(design.key_bits))

    def load(self, slot, use=None):
        use = use or self.new_use()
        others = {shape(each) for n, each in self.held.items() if n != slot and is_good(each)}
        transfer = aead_messages.transfer(use.key) if self.is_aead else use.transfer
        self._hold(slot, transfer, use if others <= {shape(use)} else Fault.UNLIKE_KEY)

    def empty(self, slot):
        self._hold(slot, Key(bytes(64), 0), Fault.KEY_SIZE)

    def _hold(self, slot, transfer, held):
        self.items.append(self.bench.in_slot(slot, transfer))
        if slot < self.bench.slots:
            self.held[slot] = held

    def send(self, slot, size):
        """Returns the message's beats. An AEAD's is sealed or opened, by `opened_share`."""
        held = self.held.get(slot, Fault.NO_KEY if slot < self.bench.slots else Fault.NO_SLOT)
        sent, answer = (self._authenticated if self.is_aead else self._enciphered)(held, size)
        self.items.append(self.bench.in_slot(slot, sent))
        self.expected.append(self.bench.from_slot(slot, answer))
        return self.items[-1]

    def _enciphered(self, held, size):
        iv = cipher_messages.new_iv(self.bench.design, self.rng)
        data = self.rng.randbytes(held.fitting(size) if is_good(held) else size)
        sent = cipher_messages.beats(self.bench, iv, data)
        if not is_good(held):
            return sent, [Beat(b"", beat.last, held) for beat in sent]
        text, width = held.expected(iv, data), self.bench.beat_bytes
        return sent, [Beat(text[n * width :][:width], beat.last) for n, beat in enumerate(sent)]

    def _authenticated(self, held, size):
        rng, key = self.rng, held.key if is_good(held) else bytes(16)
        nonce, aad, text = map(rng.randbytes, (12, rng.choice([0, 13, 40]), size))
        ciphertext, tag = aead_messages.sealed(self.bench.design, key, nonce, aad, text)
        if rng.random() >= self.opened_share:
            given, answer = (text,), aead_messages.output(ciphertext, tag)
        else:
            given, answer = (ciphertext, tag), aead_messages.output(text)
        sent = aead_messages.beats(rng, nonce, aad, *given)
        return sent, answer if is_good(held) else aead_messages.output(b"", fault=held)

    def check(self, *stalls):
        """Runs all that has been added since the last check."""
        items, expected, self.items, self.expected = self.items, self.expected, [], []
        run = self.bench.run(items, *stalls)
        assert run.messages == expected
        return run

    def reset(self):
        self.bench.reset()
        self.items, self.expected, self.held = [], [], {}


def is_good(held):
    return not isinstance(held, Fault)


def shape(use):
    """What the slots share."""
    return len(use.key) // (2 if use.mode == "xts" else 1), use.decrypt and use.mode in INVERTED
