"""The server behind ``workbench dashboard``: Voila, with a kernel of its own for each visit.

Nothing is imported here, since a Jupyter server loads `_proxy` as it starts.
"""
