# FORWARD: use formats.ratings
from clozeplaus.formats.ratings import ROLES
from clozeplaus.formats.ratings import schema as long_schema

__all__ = ["ROLES", "long_schema"]
