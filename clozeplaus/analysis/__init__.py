"""Statistics: arrays in, numbers out. Where a figure is undefined, it comes with the reason."""
