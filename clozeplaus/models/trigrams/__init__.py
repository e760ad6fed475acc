"""CMU Sphinx's trigram model of US English, shipped here so that installing needs no compiler."""
