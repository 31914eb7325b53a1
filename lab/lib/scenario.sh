# shellcheck shell=bash
# Reading a scenario, and running its scripts in the guest.

names_in() { (cd "$LAB/$1" && printf '%s\n' *); }
setting() { jq -r "$2" "$LAB/scenarios/$1/scenario.json"; }
with_helpers() { cat "$LAB/guest/helpers.sh" - | vm exec; }

cache_key() { cat "$IMAGE/healthy/id" "$LAB/scenarios/$1/break.sh" | sha256sum | cut -c1-16; }
is_cached() { [ "$(cat "$LAB_DIR/broken/$1/key" 2>/dev/null)" = "$(cache_key "$1")" ]; }

# each_on_a_guest COMMAND NAME...: runs COMMAND NAME for every name, on LAB_GUESTS guests at once.
each_on_a_guest() {
  # shellcheck disable=SC2016
  printf '%s\n' "${@:2}" | xargs -r -n1 -P "${LAB_GUESTS:-2}" --process-slot-var=SLOT \
    bash -c 'LAB_VM=$LAB_VM$SLOT "$0" "$1" || exit 1' "$1"
}
