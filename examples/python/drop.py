#!/usr/bin/env python3
"""Drops a ball into a world, and follows it on the plain stream until it lands.

Usage: drop.py [ws://127.0.0.1:8080] [WORLD]
Needs the packages websockets and msgpack.
"""

import asyncio
import sys

import msgpack
import websockets

BALL = {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 5, 0], "transient": True}


async def drop(server: str = "ws://127.0.0.1:8080", world: str = "playground") -> None:
    async with websockets.connect(f"{server}/worlds/{world}/stream?format=plain", max_size=None) as socket:
        hello = msgpack.unpackb(await socket.recv())
        print(f"{hello['world']} has {len(hello['bodies'])} bodies")
        await socket.send(msgpack.packb({"op": "subscribe", "seq": 1, "events": ["contact"]}))
        await socket.send(msgpack.packb({"op": "spawn", "seq": 2, "bodies": [BALL]}))

        ball, start = None, 0
        async for data in socket:
            message = msgpack.unpackb(data)
            if message["type"] == "error":
                sys.exit(message["message"])
            elif message["type"] == "ok" and message["seq"] == 2:
                (ball,), start = message["ids"], message["tick"]
            elif message["type"] == "frame":
                for body, _x, y, *_ in message["bodies"]:
                    if body == ball and message["tick"] % 10 == 0:
                        print(f"tick {message['tick']}: height {y:.2f} m")
            elif message["type"] == "events":
                for event in message["events"]:
                    if ball in (event["a"], event["b"]):
                        print(f"landed after {(event['tick'] - start) / hello['rate']:.2f} s")
                        return


if __name__ == "__main__":
    asyncio.run(drop(*sys.argv[1:]))
