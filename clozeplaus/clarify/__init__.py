"""Proposing fillers, and finding the places where a step leaves its reader to guess."""
