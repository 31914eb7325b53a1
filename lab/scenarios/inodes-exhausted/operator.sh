# shellcheck shell=bash
pull_images_after_restart
