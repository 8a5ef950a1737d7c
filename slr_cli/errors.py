"""Failures that the user can act on. A message names the cause, the place and the way on."""


class SlrError(Exception):
    """Base of the errors that are shown as one sentence, without a traceback."""


class InputError(SlrError):
    """An input could not be read or fitted."""

    source: str | None = None

    def naming(self, source: str) -> "InputError":
        """With the input's name in front, unless it has one."""
        named = InputError(str(self) if self.source else f"{source}: {self}")
        named.source = self.source or source
        return named


class OutputError(SlrError):
    """A result could not be written."""


class UsageError(SlrError):
    """The flags have no meaning, whatever the data."""


class UnmetRequirement(SlrError):
    """A `require` of the Python interface does not hold."""


class ClosedPipe(Exception):
    """Whoever read the output has had enough."""
