# FORWARD: use cli.check
from clozeplaus.cli.check import Columns, InOrder, LastWord, NaEmpty, Pairs

__all__ = ["Columns", "InOrder", "LastWord", "NaEmpty", "Pairs"]
