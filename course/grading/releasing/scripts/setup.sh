#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Its own Python is too old for the course.
set -euo pipefail
umask 022
cd "${AUTOGRADER:-/autograder}"

if ! python3 -m pip --version; then
    apt-get update
    apt-get install --yes python3-pip
fi
python3 -m pip install --target runtime/tools "uv>=0.9"

# Students' code must be able to read this Python, so none in root's home may be chosen.
export UV_PYTHON_INSTALL_DIR="$PWD/runtime/python" UV_NO_CACHE=1
PATH=/usr/local/bin:/usr/bin:/bin \
    runtime/tools/bin/uv venv --python "$(cat source/python-version.txt)" runtime/env
runtime/tools/bin/uv pip install --python runtime/env --compile-bytecode \
    --requirements source/requirements.txt

# A fault here fails the build, before any student meets it.
bash source/run_autograder --rehearse
