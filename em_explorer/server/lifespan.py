"""What the server does besides drawing pages."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from em_explorer.server.compiling import start_compiling
from em_explorer.server.memory import sweep_after_visitors

# A page lets go of the GIL hundreds of times, and beside long work it waits this long to get it back each time.
SECONDS_BETWEEN_THREAD_SWITCHES = 0.001


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(SECONDS_BETWEEN_THREAD_SWITCHES)
    # A full collection stops every visitor, and most of it would be spent on the libraries' own objects.
    gc.freeze()
    start_compiling()
    sweeping = asyncio.create_task(sweep_after_visitors())
    yield
    sweeping.cancel()
