# FORWARD: use clozeplaus.store.assignment.holders
from clozeplaus.store.assignment.holders import IDS_AT_ONCE, items_of, rebalance, set_state

__all__ = ["IDS_AT_ONCE", "items_of", "rebalance", "set_state"]
