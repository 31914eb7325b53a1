# shellcheck shell=bash
# Sourced by every host-side script of the lab.
set -euo pipefail
LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export LAB_DIR=${LAB_DIR:-${TMPDIR:-/tmp}/notready-lab} # disks, caches, captures and screens
export LAB_VM=${LAB_VM:-a}                              # one name for each running guest
export IMAGE=$LAB_DIR/image

vm() { "$LAB/vm" "$@"; }
say() { echo "$(date +%T) [$LAB_VM] $*" >&2; }
die() { say "$*"; exit 1; }
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2; exit 2; }
