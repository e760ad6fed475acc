"""How much a file may hold. The limits on one item's text are in `clozeplaus.items`."""

from clozeplaus.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_NAME_LENGTH = 200
# A parsed value takes many times its size in the file, so these are counted before parsing.
MAX_CELLS = 40_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_JSON_CONTAINERS = 5_000_000
MAX_JSON_VALUES = 20_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"It has {count:,} {what}, and the limit is {limit:,}. Make it smaller.")
