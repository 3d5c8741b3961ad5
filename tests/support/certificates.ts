import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./files.ts";

/** Makes a private certificate authority, and a server's certificate for `names`, such as "DNS:example.com". */
export function certify(names) {
  const folder = folderWith();
  const issue = (subject, options) => {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
    const args = `req -x509 ${key} -subj /CN=${subject} -keyout ${subject}.key -out ${subject}.pem ${options}`;
    execFileSync("openssl", args.split(" "), { cwd: folder, stdio: "pipe" });
  };
  issue("authority", "-addext keyUsage=keyCertSign");
  issue(
    "server",
    `-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${names.join(",")}`,
  );
  const read = (name) => readFileSync(join(folder, name), "utf8");
  return {
    caFile: join(folder, "authority.pem"),
    ca: read("authority.pem"),
    cert: read("server.pem"),
    key: read("server.key"),
  };
}
