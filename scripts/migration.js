// Writes the SQL that takes the committed migrations to prisma/schema.prisma. Only this needs Prisma's schema engine.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";

const name = process.argv[2];
if (!/^[a-z][a-z\d_]*$/.test(name ?? "")) {
  console.error("Usage: npm run migration -- name_in_snake_case");
  process.exit(2);
}
const diff = "migrate diff --from-migrations prisma/migrations --to-schema prisma/schema.prisma --script".split(" ");
const sql = execFileSync(process.execPath, ["node_modules/prisma/build/index.js", ...diff], {
  encoding: "utf8",
  env: { ...process.env, CHECKPOINT_DISABLE: "1" },
});
if (!/^[A-Z]/m.test(sql)) {
  console.log("The migrations already match the schema.");
} else {
  const number = readdirSync("prisma/migrations").filter((entry) => /^\d/.test(entry)).length + 1;
  const folder = `prisma/migrations/${String(number).padStart(4, "0")}_${name}`;
  mkdirSync(folder);
  writeFileSync(`${folder}/migration.sql`, sql);
  console.log(`Wrote ${folder}/migration.sql`);
}
