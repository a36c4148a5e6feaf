import { createHash } from "node:crypto"
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import path from "node:path"
import { parse } from "jsonc-parser"

export const API = "@opencode-ai/plugin"

/** A guard as its author would write it for OpenCode, with a tool that tells which version runs. */
export function guard(name = "guard", version = "1.0.0", fields = {}) {
  return {
    name,
    version,
    dependencies: { [API]: "^1.1.0" },
    files: { "index.js": guardSource(name, version) },
    ...fields,
  }
}

export function guardSource(name, version = "1.0.0") {
  const word = name.replace(/\W/g, "")
  return `import { tool } from "${API}"
export const Guard = async (_input, options) => ({
  tool: { ${word}_tool: tool({ description: "v${version} " + JSON.stringify(options ?? {}), args: { n: tool.schema.number() }, execute: async () => "answer" }) },
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool === "read" && args.filePath?.endsWith("${word}.secret")) throw new Error("refused by ${word}")
  },
})`
}

/** Asks the model to read each guard's secret, and gives what came back for each. */
export async function readSecrets(host, names, options = {}) {
  const file = (name) => host.box.path(path.join(options.cwd ?? ".", `${name}.secret`))
  host.box.write(Object.fromEntries(names.map((name) => [file(name), "SECRET"])))
  const script = names.map((name) => host.call("read", { filePath: file(name) }))
  const run = await host.run(`read ${names.join(" ")} ${Math.random().toString(36).slice(2)}`, { script, ...options })
  const verdict = (name, index) => {
    const output = run.results[index]?.output ?? `no result: ${run.output}`
    return output.includes(`refused by ${name}`) ? "refused" : output.includes("SECRET") ? "leaked" : output
  }
  return { ...run, verdicts: Object.fromEntries(names.map((name, index) => [name, verdict(name, index)])) }
}

export const allRefused = (names) => Object.fromEntries(names.map((name) => [name, "refused"]))

/** Every file, link and empty folder of a home, by path. npm's download cache is not the hosts' and is left out. */
export function snapshot(root, { times = false } = {}) {
  const entries = {}
  const visit = (file) => {
    const stats = lstatSync(file)
    const key = path.relative(root, file)
    if (key === ".npm") return
    const time = times ? ` ${stats.mtimeMs}` : ""
    if (stats.isSymbolicLink()) entries[key] = `-> ${readlinkSync(file)}`
    else if (stats.isFile()) entries[key] = createHash("sha1").update(readFileSync(file)).digest("hex") + time
    else if (!readdirSync(file).length) entries[key] = "folder"
    else for (const name of readdirSync(file)) visit(path.join(file, name))
  }
  visit(root)
  return entries
}

export const listIn = (box, file) => parse(box.read(file).replace(/^\uFEFF/, "")).plugin

/** A tree as a host's own installer leaves it. */
export function hostTree(root, { files, ...manifest }) {
  const folder = `${root}/node_modules/${manifest.name}`
  return {
    [`${root}/package.json`]: { dependencies: { [manifest.name]: manifest.version } },
    [`${folder}/package.json`]: { type: "module", main: "index.js", ...manifest },
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
  }
}
