"""The one exception that is meant for users."""


class FuzzGANError(Exception):
    """A failure that the user can put right. The message names the cause."""
