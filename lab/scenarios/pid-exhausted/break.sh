# shellcheck shell=bash
set_sysctl kernel.pid_max=4096
add_config 'evictionHard:' '  pid.available: 15%'
systemctl restart kubelet
python_service job-runner <<'END'
import _thread, time
_thread.stack_size(65536)
for _ in range(3600 - int(open("/proc/loadavg").read().split()[3].split("/")[1])):
    _thread.start_new_thread(time.sleep, (10**7,))
END
await_log 'attempting to reclaim.*pids' 2
