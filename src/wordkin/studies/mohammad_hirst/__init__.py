"""Mohammad and Hirst (2005): every measure, and the paper's open questions."""
