"""Files into a study and out of it. Importing any file again changes nothing."""
