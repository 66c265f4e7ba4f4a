# shellcheck shell=sh
# An apt with lists and settings of its own, so that the machine's stay as they are. Sourcing this
# file makes the folder $work, which is removed at exit.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

private_apt() {
    apt-get -c "$work/apt.conf" -qq "$@"
}

# private_apt_start ARCHITECTURE [SETTING...]
private_apt_start() {
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
    touch "$work/status"
    cat >"$work/apt.conf" <<TEXT
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$1";
APT::Architectures { "$1"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Dir::Cache "$work/cache";
Dir::State "$work";
Dir::State::status "$work/status";
TEXT
    shift
    printf '%s\n' "$@" >>"$work/apt.conf"
    private_apt update
}
