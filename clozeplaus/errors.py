"""The errors that a user can act on. Each message names the cause and the remedy."""


class ClozeplausError(Exception):
    """Shown as it is on a page; a command prints it and exits 2."""


class InputError(ClozeplausError):
    """Something typed, a file or a setting cannot be used."""


class ModelError(ClozeplausError):
    """A model cannot be downloaded, loaded, fitted or run."""


class StoreError(ClozeplausError):
    """The database cannot be opened, read or written. Nothing was saved."""
