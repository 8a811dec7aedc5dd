"""For tests that put a fault into the RTL, with the `spoil` fixture."""

from cipherpipe.catalogue import answers
from cipherpipe.shell.checks import exam, guard


def later(clocks, held_until="1'b0"):
    """Declares `struck`, which rises once, so many clocks after power-up."""
    return f"""
      int age = 0;
      logic struck = 1'b0;
      always_ff @(posedge clk_i) begin
        age <= age + 1;
        struck <= age == {clocks} || (struck && !({held_until}));
      end
    """


def blinded(patch):
    """Turn the checks off, to show that the fault does give wrong bytes."""
    patch.setattr(answers, "is_right", lambda *_: True)
    patch.setattr(exam, "_is_right", lambda _question, results, _lanes: bool(list(results)))
    patch.setattr(guard, "_holds", lambda *_: True)
