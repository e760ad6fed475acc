"""The server's half of the Rate page: a press comes in, and the next screen goes out."""
