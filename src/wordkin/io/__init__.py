"""Paths, users' tables and lists, arrays on disk, and outputs that are written safely."""
