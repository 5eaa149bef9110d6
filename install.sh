#!/bin/sh
# Installs the helmguard binary of the release that this copy of the script belongs to.
#
#   sh install.sh [FOLDER]
#
# FOLDER is ~/.local/bin unless given. HELMGUARD_DOWNLOAD_URL names a mirror of the
# releases' download folder. A mirror needs no trust, since the digests are below.
set -eu

# No binary of helmguard has this many bytes.
largest=268435456

# record prints what scripts/release wrote here for the newest release.
record() {
  cat <<'RECORD'
RECORD
}

recorded() { record | sed -n "s/^$1 //p"; }

fail() {
  echo "helmguard: $1" >&2
  exit "${2:-1}"
}

platform() {
  case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    MINGW* | MSYS* | CYGWIN*) os=windows ;;
    *) os=$(uname -s) ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) echo "$os-amd64" ;;
    aarch64 | arm64) echo "$os-arm64" ;;
    *) echo "$os-$(uname -m)" ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 1 --output "$2" \
      --connect-timeout 10 --speed-limit 10000 --speed-time 15 --max-filesize "$largest" "$1"
  else
    wget -q -T 30 -O "$2" "$1"
  fi
}

main() {
  folder=${1:-$HOME/.local/bin}
  version=$(recorded version)
  [ -n "$version" ] || fail "this copy of install.sh belongs to no release"
  platform=$(platform)
  digest=$(recorded "$platform")
  [ -n "$digest" ] || fail "$version has no binary for $platform"
  case $platform in
    windows-*) name=helmguard.exe ;;
    *) name=helmguard ;;
  esac

  mkdir -p "$folder"
  # It is beside the target, so that the last step is a rename, and no half binary is ever run.
  scratch=$(mktemp -d "$folder/.helmguard.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM
  url=${HELMGUARD_DOWNLOAD_URL:-$(recorded url)}/$version/helmguard-$platform.gz
  download "$url" "$scratch/packed" || fail "$version could not be downloaded"
  # The digest decides, so gzip's own verdict is not needed. head bounds what a wrong file expands to.
  gzip -dc "$scratch/packed" 2>/dev/null | head -c "$largest" >"$scratch/$name"
  [ "$(sha256 <"$scratch/$name")" = "$digest" ] || fail "the download of $version has another digest than its commit records, and was not used" 3
  chmod 755 "$scratch/$name"
  mv -f "$scratch/$name" "$folder/$name"
  echo "helmguard: installed $version as $folder/$name"
  case :$PATH: in
    *":$folder:"*) ;;
    *) [ $# -gt 0 ] || echo "helmguard: add $folder to your PATH" ;;
  esac
}

# Nothing runs unless the whole script has arrived.
main "$@"
