"""load."""

from typing import Any

import click

from cipherpipe.cli import options
from cipherpipe.cli.printing import print_text
from cipherpipe.cli.several_cards import one_card
from cipherpipe.files.wording import quoted

swap_options = options.together(
    click.option(
        "--board",
        metavar="BOARD",
        help="Which board the card is, if it holds another design or is not on the bus.",
    ),
    click.option(
        "--programmer",
        metavar="PROGRAM",
        help="openFPGALoader, vivado or vivado_lab, or its path. [default: the first that can]",
    ),
    click.option("--cable", metavar="NAME", help="openFPGALoader's name for the JTAG cable."),
    click.option(
        "--jtag-serial", metavar="SERIAL", help="The cable's serial number, if there are several."
    ),
    click.option(
        "--mask-link-errors",
        is_flag=True,
        help="For hosts that reboot when a link drops: mask the port's fatal errors meanwhile.",
    ),
)


@click.command(short_help="Put another design on a card.")
@click.argument("name", metavar="DESIGN|FILE")
@options.device
@click.option("--dry-run", is_flag=True, help="Check the image, print the steps, change nothing.")
@click.option("--force", is_flag=True, help="Program a card that already holds it, too.")
@swap_options
@one_card
def load(
    name: str, device: str | None, dry_run: bool, force: bool, board: str | None, **settings: Any
) -> None:
    """Put a design, or a .bit file that has its manifest beside it, on a card, and test it.

    A real card needs root and a JTAG cable, and keeps the design until its power is cut. Images
    are looked for in $CIPHERPIPE_IMAGES, ./bitstreams and the user's data folder. A card that
    already holds the design is programmed only if it fails the test.

    \b
      cipherpipe load serpent-mixed --cable digilent_hs2 --dry-run
      cipherpipe load aes-inner --device sim
    """
    # Imported here, so that the other commands start no slower.
    from cipherpipe.manage.swap.load import plan_load, read_wish
    from cipherpipe.manage.swap.reprogram import Settings
    from cipherpipe.manage.swap.target import find_target

    wish = read_wish(name)
    plan = plan_load(wish, find_target(device, board), Settings(**settings), force=force)
    if plan.image:
        print_text(f"image: {quoted(plan.image.path.absolute())}")
    if dry_run:
        print_text("\n".join(f"{number}. {step}" for number, step in enumerate(plan.steps, 1)))
    else:
        print_text(plan.run())
