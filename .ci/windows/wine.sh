# shellcheck shell=bash
# Sourced by scripts/windows. Wine 8 computes wrong results, so Wine 10 runs in a Debian 13 system of its own.

wine_root=${cache:?}/wine-trixie
as_root=()
((EUID == 0)) || as_root=(sudo)

# Runs a command in that system, where the folder $1 is /job. Its mounts and processes end with it.
in_wine_root() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    "${as_root[@]}" unshare --mount --pid --fork --kill-child sh -ec '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        mount -t tmpfs tmpfs "$0/tmp"
        mount --bind "$1" "$0/job"
        shift
        chroot "$0" env -i --chdir=/job PATH=/usr/sbin:/usr/bin HOME=/root XDG_RUNTIME_DIR=/tmp WINEDEBUG=-all \
            WINEDLLOVERRIDES="d3dcompiler_47=n;mscoree,mshtml=" DEBIAN_FRONTEND=noninteractive "$@"' "$wine_root" "$@"
}

# Runs a Windows program in the folder $1. Wine's Direct3D needs a display, which gets a network of its own.
with_direct3d() {
    in_wine_root "$1" WGPU_BACKEND=dx12 WINE_D3D_CONFIG=renderer=vulkan unshare --net xvfb-run wine "${@:2}"
}

install_wine() {
    [[ -e $wine_root/complete ]] && return
    echo "Installing Wine in $wine_root" >&2
    install_missing debootstrap debian-archive-keyring
    mkdir -p "$cache"
    "${as_root[@]}" rm -rf --one-file-system "$wine_root"
    "${as_root[@]}" unshare --mount debootstrap --variant=minbase \
        --keyring=/usr/share/keyrings/debian-archive-keyring.gpg trixie "$wine_root" >/dev/null
    "${as_root[@]}" mkdir "$wine_root/job"
    in_wine_root "$wine_root/job" sh -ec '
        apt-get install -qq -y --no-install-recommends wine wine64 libvulkan1 mesa-vulkan-drivers xvfb xauth >/dev/null
        apt-get clean
        wine wineboot --init
        wineserver --wait
        touch /complete'
}
