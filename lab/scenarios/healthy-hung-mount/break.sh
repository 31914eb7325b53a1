# shellcheck shell=bash
mkdir /mnt/archive
modprobe fuse
python_service archive-mount <<'END'
import ctypes, os
options = f"fd={os.open('/dev/fuse', os.O_RDWR)},rootmode=40000,user_id=0,group_id=0"
assert ctypes.CDLL(None).mount(b"archive", b"/mnt/archive", b"fuse.sshfs", 0, options.encode()) == 0
END
timeout -s KILL 3 df /mnt/archive || echo 'df hangs'
