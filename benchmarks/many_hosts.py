"""Crawl 100,000 pages on 5,000 loopback hosts with 256 file descriptors, against a crawl of a tenth that size."""

import argparse
import asyncio
import json
import random
import resource
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from measuring import Cost, crawl_command, environment, measure

PAGES_A_HOST = 20


def address(host: int) -> str:
    return f"127.1.{host // 250}.{host % 250 + 1}"


async def serve(hosts: int) -> list[str]:
    """One listening socket for each host. Each page links to ten of its own host and ten of others."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                rng = random.Random(head)
                links = [f"{place}/{rng.randrange(PAGES_A_HOST)}" for place in [""] * 10 + rng.choices(origins, k=10)]
                page = "".join(f'<p>{rng.randbytes(100).hex(" ")} <a href="{link}">a page</a>' for link in links)
                body = b"" if b"robots.txt" in head else page.encode()
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
                )
        writer.close()

    servers = [await asyncio.start_server(answer, address(host), 0) for host in range(hosts)]
    origins = ["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers]
    return origins


def limit_files() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))


def crawl(loop: asyncio.AbstractEventLoop, pages: int) -> tuple[float, Cost]:
    origins = asyncio.run_coroutine_threadsafe(serve(pages // PAGES_A_HOST), loop).result()
    with tempfile.TemporaryDirectory() as out:
        command = crawl_command("broad", seeds=f"{origins[0]}/0", out=out, max_pages=pages, ALLOW_PRIVATE_ADDRESSES=1)
        cost = measure(*command, env=environment(None), stdout=subprocess.DEVNULL, preexec_fn=limit_files)
        counts = json.loads(Path(out, "manifest.json").read_text())["counts"]
    pace = counts["outcomes"]["ok"] / cost.seconds
    print(f"{counts['outcomes']} on {counts['sites']:,} hosts: {pace:.0f} pages a second, {cost.gigabytes:.2f} GB")
    return pace, cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    (small, _), (large, cost) = crawl(loop, pages // 10), crawl(loop, pages)
    print(f"{large / small:.0%} of the small crawl's pace, in {cost.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
