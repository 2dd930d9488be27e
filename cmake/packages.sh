# shellcheck shell=bash
# Installs from packages.txt. For ./run and the scripts in .ci/.

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

apt_get() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo. Run this as root first: apt-get $*"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2
}

# install_packages [REMARK...] installs what the build needs, and the packages with these remarks.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so what packages.txt lists must be installed by hand." >&2
    return
  fi
  local package remark installed missing=()
  installed=$(dpkg-query --show --showformat ' ${db:Status-Status}:${Package} ')
  while read -r package _ remark; do
    [[ $package && $package != '#'* && (-z $remark || " $* " == *" $remark "*) ]] || continue
    [[ $installed == *" installed:$package "* ]] || missing+=("$package")
  done <"$(dirname "${BASH_SOURCE[0]}")/../packages.txt"
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
}
