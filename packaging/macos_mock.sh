#!/bin/sh
# usage: macos_mock.sh FOLDER
# Fills a folder with enough of profq's libraries to compile and link it for macOS, but not to run
# it: this machine's headers of those libraries alone, and a text stub of what each exports.
set -eu

include=$1/usr/include
lib=$1/usr/lib
mkdir -p "$include" "$lib"

for header in isa-l zstd.h zstd_errors.h lzma.h lzma pcre2.h expat.h expat_external.h curses.h \
    term.h ncurses_dll.h unctrl.h libiberty; do
    ln -sfn "/usr/include/$header" "$include/$header"
done

# Reads the names of its symbols.
write_stub() {
    cat >"$lib/lib$1.tbd" <<TEXT
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '/opt/homebrew/lib/lib$1.dylib'
exports:
  - targets: [ arm64-macos ]
    symbols: [ $(sed 's/^/_/' | sort -u | paste -s -d ,) ]
...
TEXT
}

exports() {
    for name; do
        nm --dynamic --defined-only --format=just-symbols "$(cc -print-file-name="$name")"
    done | sed 's/@.*//' | grep -v '^NCURSES'
}

for name in isal zstd lzma pcre2-8 expat; do
    exports "lib$name.so" | write_stub "$name"
done
exports libncursesw.so.6 libtinfo.so.6 | write_stub ncursesw
# Only its demanglers, since it also has stand-ins for functions of the C library.
nm --extern-only --defined-only --quiet --format=just-symbols "$(cc -print-file-name=libiberty.a)" |
    grep demangle | write_stub iberty
