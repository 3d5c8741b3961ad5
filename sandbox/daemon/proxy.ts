import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Channel } from "../channel.ts";

/** Hands each loopback connection to the server unread. The server speaks HTTP to it, and decides. */
export async function listenAsProxy(channel: Channel, port: number): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const { stream, result, cancel } = channel.open("proxy", {});
    socket.pipe(stream).pipe(socket);
    socket.on("error", () => {});
    socket.on("close", () => {
      cancel();
      stream.destroy();
    });
    result.catch(() => socket.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
