"""Files in and out. `tables` makes rows of any file, and `headings` gives its columns roles."""
