#!/bin/sh
# Packs a finished build, whose prefix is /usr, as a .deb in the same folder, and prints its path.
# usage: deb.sh BUILD_FOLDER
# DEBFULLNAME and DEBEMAIL name the package's maintainer.
set -eu
umask 022

build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/profq
doc=$tree/usr/share/doc/profq

DESTDIR=$tree cmake --install "$build" --strip >/dev/null
gzip -9n "$tree/usr/share/man/man1/profq.1"
{
    cat "$doc/LICENSE" && echo
    cat "$doc/NOTICE" && echo
    echo "The GNU licences are in /usr/share/common-licenses: GPL-2, LGPL-2, LGPL-2.1 and LGPL-3."
} >"$doc/copyright"
cp /usr/share/doc/libncurses-dev/copyright "$doc/copyright.ncurses"
rm "$doc/LICENSE" "$doc/NOTICE"

# dpkg-shlibdeps expects to run in a source package.
mkdir "$tree/DEBIAN"
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O debian/profq/usr/bin/profq)
version=$("$tree/usr/bin/profq" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)

source_of() {
    dpkg-query -W -f '${source:Package} (= ${source:Version})' "$1"
}

# What profq loads only on demand is recommended or suggested by hand.
cat >"$tree/DEBIAN/control" <<TEXT
Package: profq
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The profq authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: libcapstone5 | libcapstone4
Suggests: libdebuginfod1t64 | libdebuginfod1, llvm
Built-Using: $(source_of libiberty-dev), $(source_of libncurses-dev)
Section: devel
Priority: optional
Description: say where the time went, from any profiler's file
 profq reads the profiles of samply, perf, py-spy, Go, Node, Chrome, Firefox
 and Java Flight Recorder, names their addresses offline, and prints rankings,
 call trees, annotated source, comparisons and flame graphs.
 .
 Capstone is needed for annotate --asm, libdebuginfod for --debuginfod, and
 llvm for the symbols of Mach-O and PE binaries.
TEXT
(cd "$tree" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)

package=$build/profq_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$tree" "$package" >/dev/null
echo "$package"
