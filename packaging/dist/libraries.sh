#!/bin/sh
# Gathers Debian's static libraries for one machine into FOLDER: include/, lib/, licences/, and in
# sources/ the source packages of those under the LGPL.
# usage: libraries.sh FOLDER x86_64|aarch64 GLIBC_SYSROOT
set -eu

folder=$1 machine=$2 glibc=$3
! cmp -s "$0" "$folder/made-by" || exit 0
echo "dev: gathering static libraries for $machine" >&2

packages="libdw-dev libelf-dev libiberty-dev libzstd-dev liblzma-dev libpcre2-dev libexpat1-dev
    libncurses-dev libcapstone-dev zlib1g-dev libbz2-dev libisal-dev"
# Two of those leave their notices to these.
notice_packages="libbz2-1.0 libtinfo6"
archives="dw elf iberty zstd lzma pcre2-8 expat ncursesw tinfo z bz2"
copyleft_sources="elfutils libiberty"
triplet=$machine-linux-gnu

# shellcheck source=packaging/private_apt.sh
. "$(dirname "$0")/../private_apt.sh"
out=$work/out
mkdir -p "$work/parts" "$work/debs" "$out/lib" "$out/licences" "$out/sources"

# The machine's Debian archives, with their source packages too.
start_apt() {
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' 'Component: main' |
        sort -u | sed 's/.*/deb & main\ndeb-src & main/' >"$work/sources.list"
    if [ ! -s "$work/sources.list" ]; then
        echo "dev: apt knows no Debian archive; this needs Debian, after apt-get update" >&2
        exit 1
    fi
    if [ "$machine" = x86_64 ]; then architecture=amd64; else architecture=arm64; fi
    private_apt_start "$architecture" "Dir::Etc::SourceList \"$work/sources.list\";" \
        "Dir::Etc::SourceParts \"$work/parts\";"
}

unpack_packages() (
    cd "$work/debs"
    # shellcheck disable=SC2086 # one word for each package
    private_apt download $packages $notice_packages linux-libc-dev
    for deb in *.deb; do
        dpkg -x "$deb" root
    done
    mv root/usr/include "$out/include"
    cp -R "$out/include/$triplet/." "$out/include"
    for name in $archives; do
        cp "root/usr/lib/$triplet/lib$name.a" "$out/lib"
    done
)

# source_of PACKAGE: its source package, as NAME=VERSION.
source_of() {
    # shellcheck disable=SC2016 # dpkg fills these in
    dpkg-deb --show --showformat '${source:Package}=${source:Version}' "$work/debs/$1"_*.deb
}

gather_notices() (
    cd "$out/licences"
    for package in $packages; do
        source=$(source_of "$package")
        name=${source%%=*}
        cp "$work/debs/root/usr/share/doc/$package/copyright" "$name.copyright"
        echo "$source"
    done >"$work/versions"
    # The notices name these, and do not hold them.
    grep -oh '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' ./*.copyright | sort -u |
        xargs cp -t .
    cp /usr/share/common-licenses/GPL-3 /usr/share/common-licenses/LGPL-3 .
    {
        echo "Built from these Debian source packages, with Debian's patches and no others:" && echo
        sort -u "$work/versions"
    } >VERSIONS
)

gather_sources() (
    cd "$out/sources"
    for name in $copyleft_sources; do
        private_apt source --download-only "$(grep -m 1 "^$name=" "$work/versions")"
    done
    {
        printf '\n%s\n\n' "The source files of those under the LGPL, by SHA-256:"
        sha256sum -- *
    } >>"$out/licences/VERSIONS"
)

# Debian has no static ISA-L.
build_isal() (
    cd "$work"
    private_apt source "$(source_of libisal-dev)" >/dev/null
    cd libisal-*/
    ln -s "$glibc/usr/include" glibc # make cannot quote a path
    [ "$machine" = x86_64 ] && arch= || arch=$machine
    make -s -f Makefile.unx -j "$(nproc)" lib units=igzip have_threads=n \
        host_cpu="$machine" arch="$arch" AR="$triplet-ar" \
        CC="$triplet-gcc -fstack-protector-strong -isystem glibc" >/dev/null
    cp bin/isa-l.a "$out/lib/libisal.a"
)

# Every table of Capstone is relocated at each start, so only the two instruction sets that profq
# reads are kept. Capstone takes a weak entry point that stays undefined as a set that it lacks.
trim_capstone() {
    "$triplet-objcopy" --wildcard --weaken-symbol '*_global_init' --weaken-symbol '[A-Z]*_option' \
        "$work/debs/root/usr/lib/$triplet/libcapstone.a" "$work/libcapstone.a"
    "$triplet-ld" -r -u cs_open -u X86_global_init -u AArch64_global_init \
        -o "$out/lib/capstone.o" "$work/libcapstone.a"
}

start_apt
unpack_packages
gather_notices
gather_sources
build_isal
trim_capstone

cp "$0" "$out/made-by"
rm -rf "$folder"
mv "$out" "$folder"
