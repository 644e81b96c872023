#!/usr/bin/env bash
# Runs walkthrough.py and the confinement tests on Windows' own Python, under Wine. It keeps what it
# sets up in _build/wine. Its argument is a Python of this machine that has pip.
set -euo pipefail
python=$1
cd "$(dirname "$0")/../.."
here=$PWD/_build/wine
mkdir -p "$here"

if ! hash wine gcc x86_64-w64-mingw32-gcc 2>/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -y -qq --no-install-recommends \
    wine wine64 gcc libc6-dev gcc-mingw-w64-x86-64-win32
fi
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches Python for Windows from conda-forge." >&2
  exit 1
fi

unset PYTHONPATH # or Windows' Python would import this clone, and not what was installed
export WINEPREFIX=$here/prefix WINEDEBUG=-all
# NumPy crashes with Wine's own C library, so prefer Microsoft's, which comes with this Python.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="
export WINEPATH="Z:$here/python;Z:$here/python/Library/bin"

# Under Wine, Python starts only if its output goes to a pipe or a terminal.
windows() { LD_PRELOAD=$here/private_maps.so wine "$@" </dev/null 2>&1 | cat; }
venv_python() { windows "$here/venv/Scripts/python.exe" "$@"; }

if [ ! -e "$here/prefix.done" ]; then
  wine winecfg -v win10
  # Rust extensions, such as wasmtime, need this library, and Wine 8 lacks it.
  x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
  return SystemFunction036(data, size);
}
C
  touch "$here/prefix.done"
fi

# Asked for a private copy of a file, Wine 8 maps the file itself. wasmtime then cannot load what it
# has compiled, and every process compiles again. This gives the copy, as Windows does.
gcc -shared -fPIC -x c - -o "$here/private_maps.so" <<'C'
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void *mmap(void *at, size_t size, int rights, int flags, int file, off_t offset) {
  if (flags & MAP_SHARED && rights & PROT_EXEC && (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY)
    flags ^= MAP_SHARED | MAP_PRIVATE;
  return (void *)syscall(SYS_mmap, at, size, (long)rights, (long)flags, (long)file, offset);
}
void *mmap64(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap")));
C

rm -rf "$here"/wheels/backprop_course-*
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$here/wheels" .
ours=$(echo "$here"/wheels/backprop_course-*.whl)

if ! cmp -s pyproject.toml "$here/installed.toml"; then
  rm -rf "$here/python" "$here/venv"
  micromamba create --quiet --yes --prefix "$here/python" --platform win-64 \
    --override-channels --channel conda-forge python=3.11
  windows python -m venv "Z:$here/venv"
  # Unlike pip, uv can choose the dependencies of another system.
  "$python" -m pip install --quiet --upgrade --target "$here/uv" uv
  "$here/uv/bin/uv" pip install --quiet --python "$python" --python-version 3.11 \
    --python-platform x86_64-pc-windows-msvc --target "$here/venv/Lib/site-packages" \
    "$ours" pytest
  # Only Windows' own pip makes the .exe of a command.
  "$python" -m pip download --quiet --no-deps --dest "$here/wheels" alembic "nbgrader<0.10"
  venv_python -m pip install --quiet --no-index --no-deps --force-reinstall \
    --find-links "Z:$here/wheels" alembic nbgrader
  cp pyproject.toml "$here/installed.toml"
fi

venv_python -m pip install --quiet --no-index --no-deps --force-reinstall "Z:$ours"
venv_python tests/platforms/walkthrough.py
# The shared fixtures fork, which Windows cannot. These tests use none of them. Wine 8 cannot
# read another process's CPU time, so that limit is not tested, and the clock stops a loop.
venv_python -P -m pytest --quiet --noconftest -p no:cacheprovider -m wasm -k "not time-wasm" \
  tests/test_confinement.py
