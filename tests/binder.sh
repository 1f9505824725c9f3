#!/usr/bin/env bash
# Replays, without Docker, the steps that repo2docker makes of binder/, and then opens the links.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1

git clone --quiet "$checkout" "$scratch/repository"
cd "$scratch/repository"

echo "repo2docker accepts the configuration"
dockerfile=$scratch/Dockerfile
"$PYTHON" -m repo2docker --no-build --user-id 1000 --user-name jovyan . >"$dockerfile"
steps=$(sed -n '/^# Run assemble scripts/,$s/^RUN //p' "$dockerfile")
grep -q binder/requirements.txt <<<"$steps"
grep -q binder/postBuild <<<"$steps"

echo "A new environment, with the Jupyter that its base image locks"
buildpack=$("$PYTHON" -c 'import repo2docker.buildpacks.conda as pack; print(pack.__path__[0])')
lock=$buildpack/environment.py-$(cut -d- -f2 binder/runtime.txt)-linux-64.lock
jupyter='ipykernel|ipywidgets|jupyter_server|jupyterlab|notebook'
sed -nE "s#.*/($jupyter)-([0-9.]+)-.*#\1==\2#p" "$lock" >"$scratch/base.txt"
grep -q '^jupyterlab==' "$scratch/base.txt"
export NB_PYTHON_PREFIX=$scratch/notebook KERNEL_PYTHON_PREFIX=$scratch/notebook
"$PYTHON" -m venv "$NB_PYTHON_PREFIX"
export PATH=$NB_PYTHON_PREFIX/bin:$PATH
pip install --quiet --requirement "$scratch/base.txt"

echo "Its steps"
JUPYTER_DATA_DIR=$scratch/data MPLCONFIGDIR=$scratch/matplotlib bash -ec "$steps" >"$scratch/steps.log" 2>&1 ||
    { cat "$scratch/steps.log"; exit 1; }

echo "The links, served from the repository's root"
pip install --quiet hypothesis playwright psutil pytest
BINDER_DATA_DIR=$scratch/data pytest -s tests/browser/binder_links.py
