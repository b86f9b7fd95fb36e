"""The command, start-up, and sharing the machine."""

import os

# Arrow's own allocator would keep what the threads of past pages freed. It reads this once, on being imported.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
