"""A call that fails has not counted, so the context's next one uses the same key stream."""

import pytest

import cipherpipe
from cipherpipe.shell.batch import Batch
from support.model_card import opened


@pytest.mark.parametrize("failure", [cipherpipe.DeviceError("lost"), KeyboardInterrupt()])
def test_update_into_takes_back_what_it_had_written(failure, monkeypatch):
    results, output = Batch.results, bytearray(20_000)

    def fail_once_there_is_output(batch):
        if any(output):
            raise failure
        return results(batch)

    with opened() as (card, _):
        context = card.encryptor("aes-128-ctr", bytes(16), iv=bytes(16))
        monkeypatch.setattr(Batch, "results", fail_once_there_is_output)
        with pytest.raises(type(failure)):
            context.update_into(bytes(20_000), output)
    assert not any(output)


def test_input_that_is_refused_leaves_the_buffer_as_it_was():
    with opened("chacha20-poly1305-mixed") as (card, _):
        context = card.encryptor("chacha20", bytes(32), iv=b"\xff" * 4 + bytes(12))
        with pytest.raises(cipherpipe.DataError, match="would wrap"):
            context.update_into(bytes(65), output := bytearray(b"x" * 65))
    assert output == b"x" * 65
