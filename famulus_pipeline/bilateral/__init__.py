"""Bilateral evaluation of assertions."""
