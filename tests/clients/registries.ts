import { createHash } from "node:crypto";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { pack } from "tar-stream";
import { certify } from "../support/certificates.ts";
import { startHttp } from "../support/servers.ts";

const digest = (algorithm, content) => createHash(algorithm).update(content).digest("hex");
const zip = (files) => zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));

async function tarball(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/** Each of these returns what a service serves: URLs without their scheme, and a body or a URL to redirect to. */
async function npm() {
  const manifest = { name: "greeting", version: "1.0.0" };
  const archive = await tarball({ "package/package.json": JSON.stringify(manifest) });
  const served = ["registry.npmjs.org", "registry.yarnpkg.com"].flatMap((host) => {
    const path = `${host}/greeting/-/greeting-1.0.0.tgz`;
    const dist = { tarball: `https://${path}`, shasum: digest("sha1", archive) };
    const versions = { "1.0.0": { ...manifest, dist } };
    const listing = {
      ...manifest,
      "dist-tags": { latest: "1.0.0" },
      versions,
      time: { "1.0.0": "2020-01-01T00:00:00Z" },
    };
    return [
      [`${host}/greeting`, JSON.stringify(listing)],
      [path, archive],
    ];
  });
  return Object.fromEntries(served);
}

async function nodeHeaders() {
  const name = "node-v20.0.0-headers.tar.gz";
  const archive = await tarball({ "node-v20.0.0/include/node/node.h": "" });
  return {
    [`nodejs.org/dist/v20.0.0/${name}`]: archive,
    "nodejs.org/dist/v20.0.0/SHASUMS256.txt": `${digest("sha256", archive)}  ${name}\n`,
  };
}

function prisma() {
  const engine = "#!/bin/sh\necho schema-engine-cli 1\n";
  const archive = gzipSync(engine);
  return {
    "binaries.prisma.sh/*/schema-engine.gz": archive,
    "binaries.prisma.sh/*/schema-engine.gz.sha256": digest("sha256", archive),
    "binaries.prisma.sh/*/schema-engine.sha256": digest("sha256", engine),
  };
}

function playwright() {
  const mirror = "playwright.download.prss.microsoft.com/ffmpeg.zip";
  return { "cdn.playwright.dev/*.zip": new URL(`https://${mirror}`), [mirror]: zip({ "ffmpeg-linux": "" }) };
}

function python() {
  const wheel = "files.pythonhosted.org/greeting-1.0.0-py3-none-any.whl";
  return {
    "pypi.org/simple/greeting/": `<!DOCTYPE html><a href="https://${wheel}">greeting-1.0.0-py3-none-any.whl</a>`,
    [wheel]: zip({
      "greeting.py": "",
      "greeting-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0.0\n",
      "greeting-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greeting-1.0.0.dist-info/RECORD": "greeting.py,,\n",
    }),
  };
}

async function rust() {
  const crate = await tarball({
    "greeting-1.0.0/Cargo.toml": '[package]\nname = "greeting"\nversion = "1.0.0"\n',
    "greeting-1.0.0/src/lib.rs": "",
  });
  const entry = { name: "greeting", vers: "1.0.0", deps: [], features: {}, cksum: digest("sha256", crate) };
  return {
    "index.crates.io/config.json": JSON.stringify({ dl: "https://static.crates.io/crates" }),
    "index.crates.io/gr/ee/greeting": JSON.stringify(entry),
    "static.crates.io/crates/greeting/1.0.0/download": crate,
  };
}

function go() {
  const path = "proxy.golang.org/example.com/greeting/@v/v1.0.0";
  const module = "module example.com/greeting\n";
  return {
    [`${path}.info`]: JSON.stringify({ Version: "v1.0.0" }),
    [`${path}.mod`]: module,
    [`${path}.zip`]: zip({ "example.com/greeting@v1.0.0/go.mod": module }),
  };
}

function maven() {
  const path = "repo.maven.apache.org/maven2/example/greeting/1/greeting-1.pom";
  const coordinates = "<groupId>example</groupId><artifactId>greeting</artifactId><version>1</version>";
  const pom = `<project><modelVersion>4.0.0</modelVersion>${coordinates}<packaging>pom</packaging></project>`;
  return { [path]: pom, [`${path}.sha1`]: digest("sha1", pom) };
}

function gradleDistribution() {
  const release = "github.com/gradle/gradle-distributions/releases/download/v9.0.0/gradle-9.0.0-bin.zip";
  const asset = "release-assets.githubusercontent.com/gradle-9.0.0-bin.zip";
  return {
    "services.gradle.org/distributions/gradle-9.0.0-bin.zip": new URL(`https://${release}`),
    [release]: new URL(`https://${asset}`),
    [asset]: zipSync({ "gradle-9.0.0": { bin: { gradle: strToU8("") }, lib: { README: strToU8("") } } }),
  };
}

/**
 * Starts a proxy on loopback that connects to nothing. It ends each tunnel itself, with a certificate from `ca`, and
 * answers as the package services do under their real names. `served` lists the URLs that it had an answer for.
 */
export async function startRegistries() {
  const services = [npm, nodeHeaders, prisma, playwright, python, rust, go, maven, gradleDistribution];
  const routes = (await Promise.all(services.map((service) => service()))).flatMap(Object.entries);
  const hosts = new Set(routes.map(([route]) => route.split("/")[0]));
  const { ca, cert, key } = certify([...hosts].map((host) => `DNS:${host}`));
  const served = [];

  const sites = createServer({ cert, key }, (request, response) => {
    const url = request.headers.host.replace(/:443$/, "") + request.url.split("?")[0];
    const [, answer] =
      routes.find(([route]) => {
        const [start, end] = route.split("*");
        return end === undefined ? url === start : url.startsWith(start) && url.endsWith(end);
      }) ?? [];
    if (!answer) return response.writeHead(404).end();
    served.push(url);
    if (answer instanceof URL) return response.writeHead(307, { location: answer.href }).end();
    const type = /^[{<]/.exec(typeof answer === "string" ? answer : "")?.[0];
    const contentType = { "{": "application/json", "<": "text/html" }[type] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": contentType, "content-length": answer.length }).end(answer);
  });
  const proxy = await startHttp((_request, response) => response.writeHead(404).end());
  proxy.server.on("connect", (_request, socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 200 Connection established\r\n\r\n");
    sites.emit("connection", socket);
  });
  return { url: proxy.url, close: proxy.close, ca, served };
}
