# shellcheck shell=bash
add_config 'evictionHard:' '  memory.available: 700Mi'
systemctl restart kubelet
python_service report-cache <<'END'
available = next(int(line.split()[1]) for line in open("/proc/meminfo") if line.startswith("MemAvailable"))
cache = b"x" * ((available - 480_000) * 1024)
END
await_log 'attempting to reclaim.*memory' 2
