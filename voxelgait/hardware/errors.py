"""What can go wrong with a rig."""

from voxelgait.errors import VoxelgaitError


class WiringWarning(UserWarning):
    """A profile is valid, but unsafe on a board wired in the usual way."""


class RigError(VoxelgaitError):
    """The rig cannot do what was asked."""


class ConnectionLost(RigError):
    """The board is gone, silent or newly reset. It makes itself safe; the connection is of no more use."""


class Refused(RigError):
    """The board understood a command and declined it."""
