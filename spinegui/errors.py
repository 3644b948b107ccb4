"""The errors that users see. Each message names the cause and, where there is one, the remedy."""


class SpineError(Exception):
    """Base of every error that is meant to be shown to the user as it is."""


class InputError(SpineError):
    """A file, outline or value cannot be used."""


class LimitError(InputError):
    """An input is past one of the stated limits."""


class FacingError(InputError):
    """Nothing says on which side of a film the patient's front lies."""


class QueryError(SpineError):
    """A search asks for something that does not exist or makes no sense."""


class CollectionError(SpineError):
    """A collection cannot be opened, read or written."""


class DamageError(CollectionError):
    """A collection's file is not as it was saved."""


class ExportError(SpineError):
    """An output file cannot be written."""


class Cancelled(SpineError):
    """Raised by a progress callback to stop the work that called it."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")
