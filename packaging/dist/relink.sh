#!/bin/sh
# Links profq from the objects and libraries in this folder, and writes it here. To use a changed
# library, replace its .a file first. CC names the compiler, and arguments go to it.
set -eu
cd "$(dirname "$0")"
${CC:-cc} -o profq ./*.o -Wl,--start-group ./*.a -Wl,--end-group -pthread -ldl -lm \
    '-Wl,--export-dynamic-symbol=cs_*,-z,noexecstack' "$@"
