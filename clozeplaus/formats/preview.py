# FORWARD: use ui.file_reading
from clozeplaus.formats.headings import Column as FileColumn
from clozeplaus.formats.tables import file_columns

__all__ = ["FileColumn", "file_columns"]
