"""The command, start-up, and sharing the machine."""

import ctypes
import os
import platform

M_ARENA_MAX = -8  # from malloc.h

# Each page is drawn in a new thread, and what is freed in a thread's own heap does not go back to the system. So all
# share one heap. This must be set before Arrow is imported, and before the first thread starts.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
if platform.libc_ver()[0] == "glibc":
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
