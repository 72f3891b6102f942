"""`export`, and the formats that it writes. `writer.py` says how a format is declared."""
