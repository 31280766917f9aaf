# shellcheck shell=bash
# The set-up that the scripts share. Sourced from the repository's root.
# macOS ships bash 3.2, so nothing here may need a later one.

GITEA_VERSION=1.25.5

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

on_macos() { [ "$(uname -s)" = Darwin ]; }

is_root() { [ "$(id -u)" -eq 0 ]; }

# Evaluates a JavaScript expression over `it`, the JSON on standard input.
json() { node -p "const it = JSON.parse(require('fs').readFileSync(0, 'utf8')); $1"; }

require_version() { # PROGRAM MAJOR.MINOR WHERE-TO-GET-IT
  local found
  has "$1" || fail "$1 is not on PATH. Install $2 or later: $3"
  found=$("$1" --version | sed -nE '1s/^[^0-9]*([0-9]+\.[0-9]+).*/\1/p')
  if [ "$(printf '%s\n' "$2" "$found" | sort -t. -k1,1n -k2,2n | sed -n 1p)" != "$2" ]; then
    fail "$1 is version ${found:-unknown}. Install $2 or later: $3"
  fi
}

check_toolchain() {
  require_version cargo "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)" https://rustup.rs
  require_version node 20.19 https://nodejs.org
  require_version npm 10.0 https://nodejs.org
  require_version git 2.39 https://git-scm.com
  if on_macos && ! xcode-select --print-path >/dev/null 2>&1; then
    fail "Apple's command line tools are missing. Run: xcode-select --install"
  fi
}

# Each argument is NEED=DEBIAN-PACKAGE. A need is a program, a path, or a pkg-config name that ends in .pc.
install_linux_packages() {
  local pair need missing=() sudo=()
  for pair in "$@"; do
    need=${pair%%=*}
    case $need in
      *.pc) pkg-config --exists "${need%.pc}" 2>/dev/null ;;
      /*) [ -e "$need" ] ;;
      *) has "$need" ;;
    esac || missing+=("${pair#*=}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  has apt-get || fail "Install this system's equivalents of these Debian packages, then run this again: ${missing[*]}"
  if ! is_root; then
    has sudo || fail "Run this as root, then try again: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing with apt-get: ${missing[*]}"
  # One unreachable source fails the update, though the others may hold all that is needed.
  ${sudo[@]+"${sudo[@]}"} apt-get update -qq || say "apt-get update failed; going on with the lists it has"
  ${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_compiler() {
  on_macos || install_linux_packages cc=build-essential pkg-config=pkg-config
}

install_build_packages() {
  install_compiler
  on_macos || install_linux_packages webkit2gtk-4.1.pc=libwebkit2gtk-4.1-dev dbus-1.pc=libdbus-1-dev
}

install_test_packages() {
  if on_macos && ! { has gpg && has git-lfs && has git-crypt; }; then
    has brew || fail "Install gpg, git-lfs and git-crypt, or Homebrew, then run this again."
    say "Installing with Homebrew: gnupg git-lfs git-crypt"
    brew install gnupg git-lfs git-crypt
  fi
  on_macos || install_linux_packages WebKitWebDriver=webkit2gtk-driver Xvfb=xvfb xdotool=xdotool \
    ps=procps dbus-daemon=dbus gnome-keyring-daemon=gnome-keyring dunst=dunst \
    gpg=gnupg ssh-keygen=openssh-client git-lfs=git-lfs git-crypt=git-crypt \
    bwrap=bubblewrap socat=socat curl=curl unshare=util-linux ip=iproute2 openssl=openssl
}

# Sets SSHD. Installing Debian's package would start a server on port 22, so it is only unpacked.
provide_sshd() {
  local folder
  folder=$(cache_folder)/sshd
  SSHD=${SSHD:-$(PATH=$PATH:/usr/sbin command -v sshd || echo "$folder/usr/sbin/sshd")}
  export SSHD
  if [ ! -x "$SSHD" ]; then
    has apt-get || fail "Install OpenSSH's server, or set SSHD to its path, then run this again."
    install_linux_packages /usr/share/doc/libwrap0=libwrap0
    say "Unpacking OpenSSH's server in $folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq openssh-server && dpkg-deb --extract openssh-server_*.deb .)
  fi
  # Started by root, it needs these to drop its rights.
  if is_root && ! on_macos; then
    mkdir -p /run/sshd
    id sshd >/dev/null 2>&1 || useradd --system --no-create-home --shell /usr/sbin/nologin sshd
  fi
}

install_npm_packages() { # FOLDER
  if [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]; then
    say "Installing npm packages in $1/node_modules"
    (cd "$1" && npm ci --no-audit --no-fund)
  fi
}

# The app embeds ui/dist, so this comes before any cargo command, and each build has it compiled again.
build_ui() {
  install_npm_packages ui
  if [ -f ui/dist/index.html ] &&
    [ -z "$(find ui/src ui/index.html ui/*.json ui/*.ts icons -newer ui/dist/index.html)" ]; then
    return
  fi
  say "Building the window"
  (cd ui && npm run --silent build)
}

set_up() {
  check_toolchain
  install_build_packages
  build_ui
}

# Sets `built` to the folder that holds the two binaries. Arguments go to cargo.
build_release() {
  say "Building Countersign. The first build takes several minutes."
  cargo build --release --locked --package countersign-desktop --package countersign-cli --bins "$@"
  built=$(cargo metadata --no-deps --format-version 1 | json it.target_directory)/release
}

# Root's tests run Gitea as `nobody`, who cannot read root's home.
cache_folder() {
  if is_root; then echo /var/cache/countersign; else echo "${XDG_CACHE_HOME:-$HOME/.cache}/countersign"; fi
}

# Sets GITEA_BIN, installing Gitea first if there is none.
provide_gitea() {
  local cache
  cache=$(cache_folder)
  GITEA_BIN=${GITEA_BIN:-$(command -v gitea || echo "$cache/gitea-$GITEA_VERSION")}
  export GITEA_BIN
  [ ! -x "$GITEA_BIN" ] || return 0
  [ "$GITEA_BIN" = "$cache/gitea-$GITEA_VERSION" ] || fail "GITEA_BIN is $GITEA_BIN, which is not a program."

  (umask 022 && mkdir -p "$cache")
  if has micromamba && gitea_from_conda_forge; then
    return
  elif has brew; then
    say "Installing Gitea with Homebrew"
    brew install gitea
    GITEA_BIN=$(brew --prefix gitea)/bin/gitea
  else
    gitea_from_its_release
  fi
}

gitea_from_conda_forge() {
  say "Installing Gitea from conda-forge in $GITEA_BIN.env"
  (umask 022 && micromamba create --yes --quiet --prefix "$GITEA_BIN.env" \
    --override-channels --channel conda-forge "gitea=$GITEA_VERSION") &&
    ln -sf "$GITEA_BIN.env/bin/gitea" "$GITEA_BIN"
}

gitea_from_its_release() {
  local platform url published actual download=$GITEA_BIN.download
  case $(uname -sm) in
    'Linux x86_64') platform=linux-amd64 ;;
    'Linux aarch64') platform=linux-arm64 ;;
    'Darwin x86_64') platform=darwin-10.12-amd64 ;;
    'Darwin arm64') platform=darwin-10.12-arm64 ;;
    *) fail "Install Gitea, then put it on PATH or name it in GITEA_BIN." ;;
  esac
  on_macos || install_linux_packages curl=curl
  url=https://dl.gitea.com/gitea/$GITEA_VERSION/gitea-$GITEA_VERSION-$platform
  say "Installing $url as $GITEA_BIN"
  if ! published=$(curl -fsSL "$url.sha256") || ! curl -fsSL --output "$download" "$url"; then
    fail "Gitea could not be downloaded. Install it, then put it on PATH or name it in GITEA_BIN."
  fi
  if on_macos; then actual=$(shasum -a 256 "$download"); else actual=$(sha256sum "$download"); fi
  if [ "${actual%% *}" != "${published%% *}" ]; then
    rm "$download"
    fail "The download does not match $url.sha256, and was deleted. Run this again."
  fi
  chmod 755 "$download"
  mv "$download" "$GITEA_BIN"
}

has_room_in() { # FOLDER: 4 GB are free there, and programs may run from it.
  [ "$(df -Pk "$1" | awk 'NR == 2 { print $4 }')" -ge 4000000 ] &&
    ! findmnt --noheadings --output OPTIONS --target "$1" | grep -q noexec
}
