"""A TCP proxy on loopback that adds a round trip: python -m tests.benchmark.delay_proxy PORT UPSTREAM_PORT SECONDS."""

from __future__ import annotations

import asyncio
import contextlib
import sys


async def _relay(reader, writer, delay):
    loop = asyncio.get_running_loop()
    with contextlib.suppress(OSError):
        while data := await reader.read(2**18):
            loop.call_later(delay, writer.write, data)
    await asyncio.sleep(2 * delay)
    writer.close()


async def _serve(port, upstream_port, round_trip):
    async def connect(reader, writer):
        await asyncio.sleep(round_trip)  # TCP's handshake.
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", upstream_port)
        await asyncio.gather(
            _relay(reader, upstream_writer, round_trip / 2), _relay(upstream_reader, writer, round_trip / 2)
        )

    async with await asyncio.start_server(connect, "127.0.0.1", port) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
