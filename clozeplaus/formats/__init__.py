"""Files in and out. Every kind of file becomes the same rows, which `tables` hands on."""
