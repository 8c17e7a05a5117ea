"""The sizes past which a table is refused, each checked before the memory is taken."""

from analysis.errors import InputError

# These bound the memory that a study takes.
FILE_BYTES = 2 * 1024**3  # unpacked
CELLS = 500_000_000
WORKBOOK_CELLS = 50_000_000  # fewer, as a workbook's cells are each read as an object
# The time to find H's eigenvalues grows with the cube of the columns.
FILE_COLUMNS = 10_000
ENCODED_COLUMNS = 2_000
# With fewer, there is nothing to test on.
FEWEST_ROWS = 10
FEWEST_GROUPS = 5
LEVELS = 200_000  # that `shaped` tells apart, over all the columns that have many
# A model.json may come from anyone, so its size is checked before it is parsed.
MODEL_BYTES = 64 * 1024**2
MODEL_PARTS = 200_000  # lists, objects and keys
MODEL_VALUES = 1_000_000


def check_bytes(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError("the file is over the limit of 2 GiB unpacked; use a sample of its rows")


def check_shape(rows: int, columns: int, most_cells: int | None = None) -> None:
    most_cells = most_cells or CELLS
    if columns > FILE_COLUMNS:
        raise InputError(
            f"the file has {columns:,} columns, and the limit is {ENCODED_COLUMNS:,} once encoded"
        )
    if rows * columns > most_cells:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is over the limit of {most_cells:,} cells; "
            "use fewer rows or columns"
        )
