import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { inject } from "vitest";
import { eventually } from "./core.ts";
import { folderWith, root } from "./files.ts";
import { freePort } from "./free-port.ts";

/** A real nginx with the shipped deploy/nginx.conf, for a server on `upstreamPort`. The tests' browser finds it as stoa.test. */
export async function startNginx({ tls = false, webSockets = true }) {
  const [port, upstreamPort] = [await freePort(), await freePort()];
  const servers = readFileSync(join(root, "deploy", "nginx.conf"), "utf8")
    .replace("listen 80;", `listen 127.0.0.1:${await freePort()};`)
    .replace("listen 443 ssl;", `listen 127.0.0.1:${port}${tls ? " ssl" : ""};`)
    .replace(/ssl_certificate .*/, tls ? "ssl_certificate cert;" : "")
    .replace(/ssl_certificate_key .*/, tls ? "ssl_certificate_key key;" : "")
    .replace(":3000", `:${upstreamPort}`)
    .replace(/^.*(Upgrade|Connection).*$/gm, webSockets ? "$&" : "");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const folder = folderWith({
    "nginx.conf": `daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join(" ")} \n${servers} }`,
  });
  const certify =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=stoa.test -keyout key -out cert";
  if (tls) execFileSync("openssl", certify.split(" "), { cwd: folder, stdio: "pipe" });
  const child = spawn(inject("machine").nginx, ["-p", folder, "-c", "nginx.conf", "-e", "errors"], {
    stdio: "inherit",
  });
  const exited = once(child, "exit");
  await eventually(async () => {
    const probe = connect(port, "127.0.0.1");
    await once(probe, "connect").finally(() => probe.destroy());
  });
  return { url: `${tls ? "https" : "http"}://stoa.test:${port}`, upstreamPort, close: () => child.kill() && exited };
}
