"""Worlds from users' files, and what each episode draws in them."""
