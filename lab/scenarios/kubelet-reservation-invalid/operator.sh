# shellcheck shell=bash
sed -i 's/memory: 64Gi/memory: 64Mi/' "$CONFIG"
