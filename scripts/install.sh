#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so install your system's equivalents of these if anything fails: $*" >&2
    exit 0
fi
missing=()
for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]})); then
    root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || root=(sudo "${root[@]}")
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
