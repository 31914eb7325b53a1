# shellcheck shell=bash
last_for 60
