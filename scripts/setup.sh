# shellcheck shell=bash
# Installs what the other scripts need. Source it; it defines `root` and functions only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What provides each need: need | apt-get | dnf | pacman
PACKAGES='
linker|gcc libc6-dev|gcc|gcc
lavapipe|mesa-vulkan-drivers libvulkan1|mesa-vulkan-drivers vulkan-loader|vulkan-swrast vulkan-icd-loader
validation|vulkan-validationlayers|vulkan-validation-layers|vulkan-validation-layers
opengl|libgl1-mesa-dri libglx-mesa0 glmark2-x11 piglit python3||
xvfb|xvfb|xorg-x11-server-Xvfb libxcb|xorg-server-xvfb
weston|weston|weston|weston
c++|g++ pkg-config directx-headers-dev doctest-dev libx11-dev|gcc-c++ liblsan pkgconf DirectX-Headers-devel doctest-devel libX11-devel|gcc pkgconf directx-headers doctest libx11
translator|cmake make g++ libclang-dev|cmake make gcc-c++ clang-devel|cmake make gcc clang
wine|wine wine64 gcc-mingw-w64-x86-64-win32|wine-core mingw64-gcc|wine mingw-w64-gcc
pip|python3 python3-pip|python3 python3-pip|python python-pip
'

say() { echo "==> $*" >&2; }

die() {
    echo "error: $*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        die "there is no sudo here; as root, run: $*"
    fi
}

# packages_for NEED COLUMN
packages_for() { grep "^$1|" <<<"$PACKAGES" | cut -d '|' -f "$2"; }

# install_need NEED REASON
install_need() {
    local column command packages
    if have apt-get; then
        column=2 command=(env DEBIAN_FRONTEND=noninteractive apt-get install -yq --no-install-recommends)
    elif have dnf; then
        column=3 command=(dnf install -y)
    elif have pacman; then
        column=4 command=(pacman -S --needed --noconfirm)
    else
        die "$2, and there is no apt-get, dnf or pacman; install what Debian calls: $(packages_for "$1" 2)"
    fi
    read -ra packages <<<"$(packages_for "$1" "$column")"
    say "$2: installing ${packages[*]}"
    if have apt-get; then
        as_root apt-get update -qq >&2 || say "apt-get update failed; trying the package lists at hand"
    fi
    as_root "${command[@]}" "${packages[@]}" >&2 || die "could not install ${packages[*]}"
}

# Prints the first manifest that matches a pattern, in the places where the Vulkan loader looks.
find_manifest() {
    local folder folders
    IFS=: read -ra folders <<<"${XDG_DATA_HOME:-${HOME:-}/.local/share}:/etc:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"
    for folder in "${folders[@]}"; do
        compgen -G "$folder/vulkan/$1" | sort | tail -n 1 | grep . && return
    done
    return 1
}

ensure_toolchain() {
    have cargo || die "cargo is not on PATH; install Rust with rustup"
    have cc || install_need linker "Rust needs a C linker"
}

# ensure_driver CARGO_FLAG...: asks douze itself, since a driver's files prove no usable device.
ensure_driver() {
    local package=(--manifest-path "$root/Cargo.toml" -p douze-cli "$@")
    local probe=(env -u DOUZE_ADAPTER cargo run --quiet "${package[@]}" -- info)
    cargo build "${package[@]}"
    "${probe[@]}" >/dev/null 2>&1 && return
    install_need lavapipe "No usable Vulkan driver"
    "${probe[@]}" >/dev/null
}

ensure_validation_layer() {
    [ -n "${VK_LAYER_PATH:-}${VK_ADD_LAYER_PATH:-}" ] && return
    find_manifest 'explicit_layer.d/VkLayer_khronos_validation*.json' >/dev/null ||
        install_need validation "The tests need Vulkan's validation layer"
}

ensure_cpp() {
    { have c++ && pkg-config --exists DirectX-Headers x11 xcb && c++ -E -x c++ - <<<'#include <doctest/doctest.h>'; } &>/dev/null ||
        install_need c++ "The C ABI's tests need a C++ compiler, Microsoft's headers, doctest and Xlib"
}

# For the `dxil` feature. bindgen looks for libclang in these places, and in more.
ensure_translator() {
    have cmake && have make && have c++ && {
        [ -n "${LIBCLANG_PATH:-}" ] || compgen -G '/usr/lib*/libclang.so*' || compgen -G '/usr/lib/llvm*/lib/libclang*.so*'
    } >/dev/null && return
    install_need translator "The DXIL translator needs cmake, a C++ compiler and libclang"
}

ensure_xvfb() { have Xvfb || install_need xvfb "The window tests need an X server"; }

ensure_opengl_clients() {
    { have glmark2 && compgen -G '/usr/lib/*/piglit/bin/shader_runner' && compgen -G '/usr/lib/*/dri/d3d12_dri.so'; } >/dev/null && return
    have apt-get || die "the OpenGL tests need Debian's packages: $(packages_for opengl 2)"
    install_need opengl "The OpenGL tests need Mesa's Direct3D 12 driver, glmark2 and piglit"
}

current_lavapipe=$root/target/lavapipe

ensure_current_lavapipe() {
    local packages=('mesa-lavapipe>=26.2' 'vulkan-validation-layers>=1.4.341' libvulkan-loader)
    # A copied or moved prefix is no use: the driver's manifest holds an absolute path.
    grep -qsF "\"$current_lavapipe/" "$current_lavapipe"/share/vulkan/icd.d/lvp_icd.*.json &&
        [ -f "$current_lavapipe/lib/libVkLayer_khronos_validation.so" ] && return
    have micromamba || return
    say "Installing ${packages[*]} from conda-forge into $current_lavapipe"
    rm -rf "$current_lavapipe"
    micromamba create --yes --quiet --prefix "$current_lavapipe" --override-channels \
        --channel conda-forge "${packages[@]}" >&2
}

# on_driver MANIFEST COMMAND...: older loaders know only the second variable.
on_driver() { env -u DOUZE_ADAPTER VK_DRIVER_FILES="$1" VK_ICD_FILENAMES="$1" "${@:2}"; }

# The layer's manifest names its library without a path. Without LD_LIBRARY_PATH the system's older
# layer would load in its place, and report nothing.
on_current_lavapipe() {
    on_driver "$(compgen -G "$current_lavapipe/share/vulkan/icd.d/lvp_icd.*.json")" \
        env LD_LIBRARY_PATH="$current_lavapipe/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        VK_LAYER_PATH="$current_lavapipe/share/vulkan/explicit_layer.d" "$@"
}

# unpack_debian FOLDER SUITES ACTION ARGUMENT...: unpacks Debian's packages into FOLDER, once, and
# installs nothing. ACTION is `download` for just those, or `install` for all that they depend on
# too. With no SUITES they are the system's own release. apt checks their signatures.
unpack_debian() {
    local folder=$1 suites=${2:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)} scratch=$1.partial
    [ -d "$folder/usr" ] && return
    have apt-get || return
    say "Unpacking ${*: -1} from Debian's ${suites##* } into $folder"
    rm -rf "$folder" "$scratch"
    mkdir -p "$scratch"/{lists,archives}/partial
    (
        cd "$scratch/archives"
        # shellcheck disable=SC2086
        printf 'deb http://deb.debian.org/debian %s main\n' $suites >../sources.list
        apt=(apt-get -qq -o "Dir::Etc::sourcelist=$scratch/sources.list" -o Dir::Etc::sourceparts=-
            -o "Dir::State::lists=$scratch/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$scratch"
            -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" -o APT::Install-Recommends=false)
        "${apt[@]}" update && "${apt[@]}" -o APT::Get::Download-Only=true "${@:3}" &&
            printf '%s\n' ./*.deb | xargs -I{} dpkg-deb --extract {} ../unpacked
    ) >&2 && mv "$scratch/unpacked" "$folder" && rm -rf "$scratch"
}

current_headers=$root/target/directx-headers

# Most distributions have older headers than the bindings, so Debian's backport is unpacked beside them.
ensure_current_headers() { unpack_debian "$current_headers" trixie-backports download directx-headers-dev/trixie-backports; }
