"""The ways of naming a model. One file builds each."""
