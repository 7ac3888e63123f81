"""The exceptions, one for each kind of error in the Rust library."""


class Error(Exception):
    """The base of all of vastlife's errors. Its message is fit to show to a user."""

    __module__ = "vastlife"


class InputError(Error, ValueError):
    """A malformed file, array, rule or option, or a job that the named engine cannot run."""

    __module__ = "vastlife"


class LimitError(Error):
    """A stated limit, the memory ceiling or the time was passed. The world is still whole."""

    __module__ = "vastlife"


class FailedError(Error, RuntimeError):
    """A sound job could not be done, such as on a lost device or a full disk."""

    __module__ = "vastlife"


class CancelledError(Error):
    """`World.cancel` ended the call. The world is still whole."""

    __module__ = "vastlife"


class LoadWarning(UserWarning):
    """Something was wrong with a source that could still be read, such as cells outside the grid."""

    __module__ = "vastlife"
