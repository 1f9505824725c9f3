"""The kernel compiler's intermediate representation."""
