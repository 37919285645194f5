# shellcheck shell=bash
# What Graft needs to build: from the system's Debian packages where those can be had, and else from conda-forge.

build_packages=(g++ cmake ninja-build pkg-config qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libgraphviz-dev
    graphviz libprotobuf-dev protobuf-compiler libcli11-dev libleveldb-dev libmimalloc-dev
    libarchive-dev libisal-dev librapidcheck-dev zlib1g-dev fonts-dejavu-core locales)
conda_packages=(cxx-compiler cmake ninja pkg-config qt6-main libgl-devel graphviz expat libprotobuf cli11 leveldb
    libarchive isa-l mimalloc rapidcheck zlib)
conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/graft-conda

# Fails if a Debian package is missing and cannot be installed.
install_missing() {
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || sudo=(sudo)
    if ! command -v apt-get >/dev/null || ! "${sudo[@]}" true 2>/dev/null; then
        echo "These Debian packages cannot be installed here: ${missing[*]}" >&2
        return 1
    fi
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2 &&
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# A folder that was configured one way stays that way.
builds_with_conda() {
    if [[ -f build/CMakeCache.txt ]]; then
        grep -qF "$conda_prefix" build/CMakeCache.txt
    else
        [[ -n ${GRAFT_CONDA:-} ]] || ! install_missing "${build_packages[@]}" ||
            dpkg --compare-versions "$(dpkg-query -W -f '${Version}' qt6-base-dev)" lt 6.4
    fi
}

# Runs a command, from the project's root, with the compiler and the libraries at hand.
with_build_tools() {
    if ! builds_with_conda; then
        install_missing "${build_packages[@]}" && "$@"
        return
    fi
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        { echo "Without Debian's packages, this needs micromamba or conda: https://mamba.readthedocs.io" >&2 && return 2; }
    if [[ ! -e $conda_prefix/installed ]]; then
        echo "Getting the compiler and the libraries from conda-forge" >&2
        "$conda" create -y -q -p "$conda_prefix" --override-channels -c conda-forge "${conda_packages[@]}" >&2 || return
        touch "$conda_prefix/installed"
    fi
    "$conda" run -p "$conda_prefix" env CMAKE_PREFIX_PATH="$conda_prefix" "$@"
}
