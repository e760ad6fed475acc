# FORWARD: use clozeplaus.ui.main (routes, lifespan)
from clozeplaus.ui.main import lifespan
from clozeplaus.ui.main import routes as every

__all__ = ["every", "lifespan"]
