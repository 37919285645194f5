# shellcheck shell=bash
# The Debian packages that Graft needs, and a function that installs those that are missing.

# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build pkg-config qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libgraphviz-dev
    graphviz libprotobuf-dev protobuf-compiler libcli11-dev libleveldb-dev libmimalloc-dev
    libarchive-dev libisal-dev librapidcheck-dev zlib1g-dev fonts-dejavu-core locales)

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "Graft needs what Debian calls: $*" >&2
        return
    fi
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
