import { createHash } from "node:crypto"
import { readdirSync } from "node:fs"
import path from "node:path"
import { type Files, under } from "../loader/fs/files.ts"
import { type Assets, FACADE_MANIFEST, FACADES, type Facade } from "../loader/package/assets.ts"
import { bundle, keepOutside, listEntries, onImport, WITH_REQUIRE } from "./bundle.ts"

const IN_HOSTS = { minify: true, outExtension: { ".js": ".mjs" }, external: ["bun:*", "@opentui/*"] }

/** An external map leaves no comment in the code, so no host looks for it. */
const WITH_MAPS = { ...IN_HOSTS, sourcemap: "external" as const, sourcesContent: false }

/** The runtime lies beside the host plugin in the assets, and is not bundled into it again. */
const EXTERNAL_RUNTIME = [
  keepOutside(/\/entry\/plugin\.ts$/, "../runtime/plugin.mjs"),
  keepOutside(/\/provider\/redirect\.ts$/, "../runtime/provider.mjs"),
]

const launchRunningHost = onImport(/^cross-spawn$/, ({ importer }) =>
  importer.includes("node_modules") ? { path: path.resolve("runtime/facades/sdk/lib/launch.ts") } : undefined,
)

/** Builds everything that runs inside a host. The source maps are kept apart, since the assets are copied into every tree. */
export async function buildAssets(): Promise<{ assets: Assets; maps: Files }> {
  const parts = await Promise.all([
    bundle({ ...WITH_MAPS, entryPoints: listEntries("runtime/entry", "") }).then((files) => under("runtime", files)),
    buildHostPlugin(),
    ...Object.entries(FACADES).map(([name, facade]) => buildFacade(name, facade)),
  ])
  const built = parts.flatMap((part) => Object.entries(part))
  const maps = Object.fromEntries(built.filter(([name]) => name.endsWith(".map")))
  const files = Object.fromEntries(built.filter(([name]) => !(name in maps)))
  const hash = createHash("sha256").update(JSON.stringify(files))
  const build = hash.digest("hex").slice(0, 12)
  const index = JSON.stringify({ format: 1, build, files: Object.keys(files) })
  return { assets: { build, files: { ...files, "kit.json": index } }, maps }
}

/** The host plugin is read at every start of a host, so it is one file. Its worker is another, which is evaluated by hand. */
async function buildHostPlugin(): Promise<Files> {
  const server = {
    ...WITH_MAPS,
    splitting: false,
    entryPoints: ["loader/host-plugin/in-host/server.ts"],
    plugins: EXTERNAL_RUNTIME,
  }
  const worker = {
    minify: true,
    format: "cjs" as const,
    outExtension: { ".js": ".cjs" },
    entryPoints: ["loader/host-plugin/in-host/worker.ts"],
  }
  const [first, second] = await Promise.all([bundle(server), bundle(worker)])
  const licences = [first, second].map((files) => files["LICENSES.txt"]).join("\n")
  return under("resident", { ...first, ...second, "LICENSES.txt": licences })
}

/** Each source file of a facade, outside its `lib/`, is the subpath of the same name. */
async function buildFacade(name: string, { folder, version, typesOnly }: Facade): Promise<Files> {
  const source = `runtime/facades/${folder}`
  const sources = readdirSync(source, { recursive: true, encoding: "utf8" }).map((file) => file.replaceAll("\\", "/"))
  const stems = sources
    .filter((file) => /(?<!\.d)\.ts$/.test(file) && !/(^|\/)lib\//.test(file))
    .map((file) => file.slice(0, -3))
    .sort()
  const entryPoints = Object.fromEntries(stems.map((stem) => [stem, `${source}/${stem}.ts`]))
  const files = await bundle({ ...IN_HOSTS, ...WITH_REQUIRE, entryPoints, plugins: [launchRunningHost] })
  const subpaths = stems.map((stem) => [`./${stem}`.replace(/\/index$/, ""), `./${stem}.mjs`])
  // The real 2.x package has dozens of subpaths that hold only types, and compiled plugins may still import them.
  const exports = {
    ...Object.fromEntries(subpaths),
    "./package.json": "./package.json",
    ...(typesOnly && { "./*": "./types-only.mjs" }),
  }
  const manifest = { name, version, description: `OCP's stand-in for ${name}`, license: "MIT", type: "module", exports }
  return under(`facades/${folder}`, {
    ...files,
    ...(typesOnly && { "types-only.mjs": "export {}\n" }),
    [FACADE_MANIFEST]: JSON.stringify(manifest),
  })
}
