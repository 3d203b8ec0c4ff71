#!/bin/sh
# Makes the image $IMAGE from the BuildStream of a Debian release, with no image registry.
# perfstream-run sets IMAGE and ENGINE, and runs this only while there is no such image.
#   make-image.sh RELEASE [MIRROR]
set -eu
command -v mmdebstrap >/dev/null || {
  echo "make-image.sh needs the packages mmdebstrap and debian-archive-keyring" >&2
  exit 1
}
tree=$(mktemp --suffix=.tar)
trap 'rm -f "$tree"' EXIT
trap 'exit 1' INT TERM HUP

# The packages are only unpacked, which is far quicker than installing them.
# shellcheck disable=SC2016  # mmdebstrap gives its hooks the tree as $1
mmdebstrap --variant=extract \
  --keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
  --include=buildstream,dash,coreutils,libc-bin \
  --extract-hook='cd "$1" && for d in bin sbin lib lib64; do [ -e $d ] || ln -s usr/$d; done' \
  --extract-hook='mkdir -p -m 1777 "$1/tmp" && echo root:x:0:0::/tmp:/bin/sh > "$1/etc/passwd"' \
  --extract-hook='/sbin/ldconfig -r "$1"' \
  "$1" - "${2:-http://deb.debian.org/debian}" > "$tree"
"$ENGINE" import "$tree" "$IMAGE"
