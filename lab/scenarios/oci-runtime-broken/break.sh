# shellcheck shell=bash
stash "$(command -v runc)"
new_pod
await_log 'CreatePodSandbox for pod failed.*runc' 2
