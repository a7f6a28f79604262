"""The one exception that commands show as a message instead of a traceback."""


class KerasNerError(Exception):
    """A problem that the user can mend. The message names the place, the cause and the remedy."""
