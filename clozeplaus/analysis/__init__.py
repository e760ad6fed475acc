"""Statistics: arrays in, numbers out. A figure that is undefined is None, never NaN."""
