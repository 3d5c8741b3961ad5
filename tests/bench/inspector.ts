import { once } from "node:events";
import { WebSocket } from "ws";

export const INSPECTED = ["--inspect=127.0.0.1:0"];

/** Asks a server that was started with `INSPECTED` what is alive in its heap: the size, and how many there are of each class. */
export async function censusOf({ run }) {
  const socket = new WebSocket(/ws:\/\/\S+/.exec(run.stderr)[0], { maxPayload: 0 });
  await once(socket, "open");
  const pieces = [];
  socket.send(JSON.stringify({ id: 1, method: "HeapProfiler.takeHeapSnapshot" }));
  await new Promise((resolve) =>
    socket.on("message", (data) => {
      const { id, params } = JSON.parse(data);
      if (params?.chunk) pieces.push(params.chunk);
      if (id) resolve();
    }),
  );
  socket.close();

  const { snapshot, nodes, strings } = JSON.parse(pieces.join(""));
  const {
    node_fields: fields,
    node_types: [types],
  } = snapshot.meta;
  const [type, name, size] = ["type", "name", "self_size"].map((field) => fields.indexOf(field));
  const counts = new Map();
  let bytes = 0;
  for (let at = 0; at < nodes.length; at += fields.length) {
    const kind = types[nodes[at + type]];
    const label = kind === "object" ? strings[nodes[at + name]] : `(${kind})`;
    counts.set(label, (counts.get(label) ?? 0) + 1);
    // Compiled code grows for as long as functions get hot, and is dropped when they go cold.
    if (kind !== "code") bytes += nodes[at + size];
  }
  return { megabytes: bytes / 2 ** 20, counts };
}
