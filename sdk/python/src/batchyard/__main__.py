"""Prints the package's folder, for `batchyard run --file "$(python3 -m batchyard)"`."""

from . import PACKAGE

print(PACKAGE)
