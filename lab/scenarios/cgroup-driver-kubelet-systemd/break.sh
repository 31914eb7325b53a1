# shellcheck shell=bash
sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' "$TOML"
reboot
await_log 'RunPodSandbox for .*Attempt:[3-9].* returns sandbox id' 2 300
