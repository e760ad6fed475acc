# FORWARD: use clozeplaus.store.assignment.holders
from clozeplaus.store.assignment.holders import (
    IDS_AT_ONCE,
    holders_by_filler,
    items_of,
    rebalance,
    renew,
    set_state,
    state_is,
)

__all__ = [
    "IDS_AT_ONCE",
    "holders_by_filler",
    "items_of",
    "rebalance",
    "renew",
    "set_state",
    "state_is",
]
