/** Programs reach the sandbox's own servers directly. Java does so by default. */
const LOCAL_HOSTS = ["localhost", "127.0.0.1", "::1"];

/** Returns the variables that lead programs to the proxy. Yarn 2 and later reads only its own. */
export function proxyVariables(proxyUrl: string) {
  const local = LOCAL_HOSTS.join(",");
  return {
    NODE_USE_ENV_PROXY: "1",
    HTTP_PROXY: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    NO_PROXY: local,
    http_proxy: proxyUrl,
    https_proxy: proxyUrl,
    no_proxy: local,
    YARN_HTTP_PROXY: proxyUrl,
    YARN_HTTPS_PROXY: proxyUrl,
  };
}

/** Yarn has no variable like NO_PROXY, so the exceptions go in the home folder's `.yarnrc.yml`. */
export const YARN_CONFIG = `networkSettings:\n${LOCAL_HOSTS.map((host) => `  "${host}":\n    httpProxy: ""\n    httpsProxy: ""\n`).join("")}`;

/** Returns the options that lead Java to the proxy. It reads system properties, and no proxy variable. */
export function javaProxyOptions(proxyUrl: string) {
  const { hostname, port } = new URL(proxyUrl);
  return [
    ...["http", "https"].flatMap((scheme) => [`-D${scheme}.proxyHost=${hostname}`, `-D${scheme}.proxyPort=${port}`]),
    // Maven 3.9 and later ignores those properties unless it is told to read them.
    "-Daether.connector.http.useSystemProperties=true",
  ];
}
