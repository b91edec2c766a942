// node pack.mjs PAGE.html MODULE.js START.js OUT.html LICENCE...: puts the compressed module, the scripts and the
// licences into the page.
import { globSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";

const read = (file) => readFileSync(file, "utf8");

/** The file is a licence, or conda's record of a package. */
function licenceIn(file) {
  if (!file.endsWith(".json")) return read(file);
  const { name, version, license, extracted_package_dir: cwd } = JSON.parse(read(file));
  const texts = globSync("info/licenses/*", { cwd, withFileTypes: true }).filter((entry) => entry.isFile());
  return [`${name} ${version}: ${license}`, ...texts.map((entry) => read(`${entry.parentPath}/${entry.name}`))].join(
    "\n\n",
  );
}

const [page, glue, start, output, ...licences] = process.argv.slice(2);
const parts = {
  module: gzipSync(readFileSync(glue.replace(/js$/, "wasm")), { level: 9 }).toString("base64"),
  scripts: [glue, start].map(read).join("\n"),
  licences: licences.map(licenceIn).join("\n\n========\n\n"),
};
if (/<\/script|<!--/i.test(parts.scripts + parts.licences))
  throw new Error("A part has text that would end its element.");
mkdirSync(dirname(output), { recursive: true });
writeFileSync(
  `${output}.part`,
  read(page).replace(/\/\*(\w+)\*\//g, (_, name) => parts[name]),
);
renameSync(`${output}.part`, output);
