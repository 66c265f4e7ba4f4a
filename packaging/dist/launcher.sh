#!/bin/sh
# The npm package's command. It becomes the program, so exit codes and signals need no relaying.
self=$(readlink -f "$0")
machine=$(uname -m)
program=${self%/*}/../$machine/bin/profq
if [ ! -e "$program" ]; then
    echo "profq: this package has programs for x86_64 and aarch64, not for $machine" >&2
    exit 126
fi
exec "$program" "$@"
