#!/bin/sh
# Unpacks arm64 packages, and all that they depend on, into a folder to cross-build against.
# usage: sysroot.sh FOLDER PACKAGE...
# They are not installed, since libisal-dev:arm64 would remove the native one.
set -eu

sysroot=$1
shift
[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$*" ] || exit 0
echo "dev: unpacking arm64 packages" >&2

# shellcheck source=packaging/private_apt.sh
. "$(dirname "$0")/private_apt.sh"
private_apt_start arm64
mkdir "$work/root"
private_apt install --simulate "$@" >"$work/plan"
# shellcheck disable=SC2046 # one word for each package
(cd "$work" && private_apt download $(awk '$1 == "Inst" { print $2 }' plan))
for package in "$work"/*.deb; do
    dpkg -x "$package" "$work/root"
done

# An absolute link would lead out to the machine's own libraries.
find "$work/root" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$work/root$(readlink "$link")" "$link"
done
# Where packages keep everything under /usr, programs still name their loader by /lib.
[ -e "$work/root/lib" ] || ln -s usr/lib "$work/root/lib"

echo "$*" >"$work/root/packages"
rm -rf "$sysroot"
mkdir -p "$(dirname "$sysroot")"
mv "$work/root" "$sysroot"
