"""An OpenAI-style server on loopback that says yes, after as many seconds as its argument. It prints its port."""

import asyncio
import json
import re
import sys

CHOICE = {"index": 0, "message": {"role": "assistant", "content": "yes"}, "finish_reason": "stop"}
USAGE = {"prompt_tokens": 500, "completion_tokens": 1, "total_tokens": 501}
BODY = json.dumps(
    {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [CHOICE], "usage": USAGE}
).encode()
RESPONSE = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (len(BODY), BODY)
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
DELAY = float(sys.argv[1]) if sys.argv[1:] else 0


class Connection(asyncio.Protocol):
    """Reads no more of a request than where it ends, so that the server takes little of the machine."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        self.transport, self.unread = transport, b""

    def data_received(self, data: bytes) -> None:
        self.unread += data
        while (head := self.unread.find(b"\r\n\r\n")) >= 0:
            length = LENGTH.search(self.unread, 0, head)
            end = head + 4 + (int(length[1]) if length else 0)
            if len(self.unread) < end:
                return
            self.unread = self.unread[end:]
            if DELAY:
                asyncio.get_running_loop().call_later(DELAY, self.transport.write, RESPONSE)
            else:
                self.transport.write(RESPONSE)


async def main() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0, backlog=4096)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
