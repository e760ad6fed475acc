"""The database: the only package that knows SQLAlchemy.

A function that takes no connection is one transaction, and has committed when it returns.
"""
