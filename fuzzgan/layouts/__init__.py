"""The ways in which people keep labelled images. One file lists each."""
