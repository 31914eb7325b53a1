# shellcheck shell=bash
hwclock --hctosys
