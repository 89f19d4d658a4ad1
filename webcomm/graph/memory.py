"""Refusing work that would not fit into memory."""

from pathlib import Path

import psutil

from webcomm.errors import InputError

_NEGLIGIBLE = 64 << 20
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def require_memory(needed: float, what: str) -> None:
    if needed > _NEGLIGIBLE and needed > (free := free_memory()):
        raise InputError(
            f"{what} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Use a larger machine, or a part of the graph."
        )


def free_memory() -> int:
    """The bytes that this process may still take: from the machine, its container and `ulimit -v`."""
    process = psutil.Process()
    used, room = process.memory_info(), [psutil.virtual_memory().available]
    for file in filter(Path.exists, _CONTAINER_LIMITS):
        if (limit := file.read_text().strip()).isdecimal():
            room.append(int(limit) - used.rss)
    if hasattr(process, "rlimit") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(address_space - used.vms)
    return max(0, min(room))
