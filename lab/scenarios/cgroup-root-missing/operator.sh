# shellcheck shell=bash
sed -i '/^cgroupRoot:/d' "$CONFIG"
