#!/bin/sh
# Checks the Python package: style, types, and the tests of its wheel against `batchyard dev`. `make python` runs this.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")"
root=$(cd ../.. && pwd)
work=$root/bin/python
export PYTHONDONTWRITEBYTECODE=1

missing() {
	echo "make python needs $1 on PATH. CONTRIBUTING.md says how to install the Python tools." >&2
	exit 1
}
command -v python3 >/dev/null || missing python3
command -v ruff >/dev/null || missing ruff
for module in pip flit_core mypy pytest yaml pandas; do
	python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$module'))" ||
		missing "a python3 that has $module"
done

ruff check --no-cache --config pyproject.toml "$root"
ruff format --no-cache --config pyproject.toml --check --exclude '*.md' "$root"
python3 -m mypy --cache-dir "$work/mypy"

rm -rf "$work/wheel" "$work/venv"
python3 -m pip wheel --quiet --no-index --no-build-isolation --no-cache-dir --wheel-dir "$work/wheel" .
python3 -m venv --without-pip "$work/venv"
python3 -m pip --python "$work/venv/bin/python" install --quiet --no-index "$work"/wheel/batchyard-*.whl
"$work/venv/bin/python" -I -c 'import batchyard'

# The environment holds nothing but the wheel, so the tests borrow pytest and pandas from the tools.
tools=$(python3 -c 'import os, site; print(os.pathsep.join([*site.getsitepackages(), site.getusersitepackages()]))')
installed=$("$work/venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')
PYTHONPATH=$installed:$tools "$work/venv/bin/python" -m pytest -q -p no:cacheprovider "$@"
