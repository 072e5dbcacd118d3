"""The faults that Tideover expects, each with its remedy."""


class TideoverError(Exception):
    """An expected fault. The message names the cause, and `remedy` says what to do about it."""

    def __init__(self, message: str, *, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


class InvalidInputError(TideoverError):
    """A value given by the caller cannot be used. Nothing was changed."""


class NotFoundError(TideoverError):
    """No memory, task or session has the given id."""


class ConflictError(TideoverError):
    """The thing to be changed is no longer as the caller saw it. Nothing was changed."""


class SetupError(TideoverError):
    """A file or program that Tideover relies on is unusable.

    The message may be logged, so it names paths and versions, and never quotes a conversation.
    """
