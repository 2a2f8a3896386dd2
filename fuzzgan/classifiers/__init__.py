"""Classifier: the model under test, and how a user's becomes one."""
