import { createHash } from "node:crypto"
import { readdirSync } from "node:fs"
import path from "node:path"
import type { Plugin } from "esbuild"
import type { Files } from "../loader/files.ts"
import { FACADES, type Kit } from "../loader/kit.ts"
import { bundle, entriesIn, under, WITH_REQUIRE } from "./bundle.ts"

const IN_HOSTS = { minify: true, outExtension: { ".js": ".mjs" }, external: ["bun:*", "@opentui/*"] }

/** Builds everything that runs inside a host. */
export async function buildKit(): Promise<Kit> {
  const parts = await Promise.all([
    bundle({ ...IN_HOSTS, entryPoints: entriesIn("runtime") }).then((files) => under("runtime", files)),
    bundle({ ...IN_HOSTS, ...WITH_REQUIRE, entryPoints: entriesIn("loader/resident") }).then((files) =>
      under("resident", files),
    ),
    ...Object.entries(FACADES).map(([name, facade]) => buildFacade(name, facade)),
  ])
  const files: Files = Object.assign({}, ...parts)
  const hash = createHash("sha256").update(JSON.stringify(files))
  const build = hash.digest("hex").slice(0, 12)
  return { build, files: { ...files, "kit.json": JSON.stringify({ format: 1, build, files: Object.keys(files) }) } }
}

/** Each source file of a facade, outside its `lib/`, is the subpath of the same name. */
async function buildFacade(name: string, { folder, version }: (typeof FACADES)[string]): Promise<Files> {
  const source = `runtime/facades/${folder}`
  const sources = readdirSync(source, { recursive: true, encoding: "utf8" }).map((file) => file.replaceAll("\\", "/"))
  const stems = sources
    .filter((file) => /(?<!\.d)\.ts$/.test(file) && !/(^|\/)lib\//.test(file))
    .map((file) => file.slice(0, -3))
    .sort()
  const entryPoints = Object.fromEntries(stems.map((stem) => [stem, `${source}/${stem}.ts`]))
  const files = await bundle({ ...IN_HOSTS, ...WITH_REQUIRE, entryPoints, plugins: [launchRunningHost] })
  const subpaths = stems.map((stem) => [`./${stem}`.replace(/\/index$/, ""), `./${stem}.mjs`])
  const exports = { ...Object.fromEntries(subpaths), "./package.json": "./package.json" }
  const manifest = { name, version, description: `OCP's stand-in for ${name}`, license: "MIT", type: "module", exports }
  return under(`facades/${folder}`, { ...files, "package.json": JSON.stringify(manifest) })
}

const launchRunningHost: Plugin = {
  name: "launch-running-host",
  setup(build) {
    build.onResolve({ filter: /^cross-spawn$/ }, ({ importer }) =>
      importer.includes("node_modules") ? { path: path.resolve("runtime/facades/sdk/lib/launch.ts") } : undefined,
    )
  },
}
