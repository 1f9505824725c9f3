#!/usr/bin/env bash
# Installs the package as users do, with no Node, and runs it outside the checkout.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Any use of Node fails.
mkdir no-node
for tool in node npm npx jlpm; do
    printf '#!/bin/sh\necho "installing must not need %s" >&2\nexit 1\n' "$tool" >"no-node/$tool"
    chmod +x "no-node/$tool"
done
export PATH="$scratch/no-node:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1

echo "cibuildwheel accepts its configuration"
wheels=$("$PYTHON" -m cibuildwheel --platform linux --print-build-identifiers "$checkout" | xargs)
[ "$wheels" = "cp311-manylinux_x86_64 cp311-manylinux_aarch64" ]

echo "A wheel built from the source distribution, without the demo extra"
"$PYTHON" -m build --outdir dist "$checkout" >build.log 2>&1 || { cat build.log; exit 1; }
"$PYTHON" -m venv env
env/bin/pip install --quiet dist/*-abi3-*.whl
env/bin/workbench info
env/bin/workbench demo
grep -q "Scores on 69 held-out rows" penguins-report.html

echo "Python started in the checkout finds the installed core"
(cd "$checkout" && "$scratch/env/bin/python" -c \
    'import workbench as wb; assert wb.explore(wb.datasets.penguins()).profile.shape[0] == 344')

echo "The extension and the dashboards, from that wheel and beside no sources"
env/bin/pip install --quiet "$(echo dist/*.whl)[test]"
mkdir apart
cp -r "$checkout"/{tests,conftest.py,pyproject.toml} apart
(cd apart && ../env/bin/pytest tests/browser/test_{extension,dashboards}.py)

echo "The last commit, from git, with flights"
env/bin/pip uninstall --quiet --yes eda-workbench
env/bin/pip install --quiet "git+file://$checkout"
env/bin/workbench demo
grep -q "Scores on 82,609 held-out rows" flights-report.html
