#!/bin/sh
# Usage: sh scripts/install-cpu-torch.sh PYTHON
#
# On Linux, plain `pip install torch` brings about 3 GB of CUDA libraries. With no NVIDIA card,
# install the CPU build of the tested version instead. If that cannot be had, change nothing, so
# that the usual `pip install` can follow.
set -u
python=$1
torch="$(grep '^torch==' "$(dirname "$0")/../requirements.txt")+cpu"

[ "$(uname -s)" = Linux ] || exit 0
nvidia-smi --list-gpus 2>/dev/null | grep -q '^GPU' && exit 0

echo "No NVIDIA card, so looking for $torch"
# Already installed, or offered by the index that pip is configured with.
"$python" -m pip install --quiet --no-deps "$torch" 2>/dev/null && exit 0
# uv knows where the PyTorch project publishes its builds.
"$python" -m pip install --quiet 'uv>=0.7' &&
  UV_HTTP_RETRIES=1 UV_HTTP_TIMEOUT=15 "$python" -m uv pip install \
    --python "$python" --no-deps --torch-backend cpu "$torch" && exit 0
echo "The CPU build of torch is out of reach, so pip will install the usual one, with CUDA."
