"""Making a model: from text, from other models, or from a table of counts."""
