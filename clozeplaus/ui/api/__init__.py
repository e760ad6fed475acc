"""The HTTP API, served on the app's own port."""
