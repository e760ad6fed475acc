"""Rating studies: what leads and raters do, as plain functions."""
