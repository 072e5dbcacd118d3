"""Setting harnesses up, and undoing it.

`install.py` imports this package before any library is installed, to check its arguments and
preview the changes. So libraries are imported only inside the functions that need them.
"""
