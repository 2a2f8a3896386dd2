"""Markdown pages and figures, made from the stages' results."""
