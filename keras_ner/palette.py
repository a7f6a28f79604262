"""Okabe and Ito's colours, which colour-blind readers can tell apart. Every figure takes its own from here."""

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
BLUE, ORANGE = COLOURS[:2]


def colour(index: int) -> str:
    """The colour of the series at this `index`. Past the eighth they repeat, so vary the marker too."""
    return COLOURS[index % len(COLOURS)]
