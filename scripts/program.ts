import { readdirSync } from "node:fs"
import path from "node:path"
import type { Plugin } from "esbuild"
import type { Files } from "../loader/fs/files.ts"
import { bundle, keepOutside, ON_NODE, onImport, withoutNodeGyp } from "./bundle.ts"

/** The work of the commands that can end within a few milliseconds, where each further file to load would show. */
const BUILT_IN = /(doctor\/index|print-diagnosis|commands\/(install|setup|update|remove))\.ts$/

/** Parts of npm that load with Arborist and that no command calls: audits, queries, signing, legacy encodings. */
const UNUSED = /^(@npmcli\/(metavuln-calculator|query)|@sigstore\/tuf|sigstore|encoding|iconv-lite)$/

/** Node starts CommonJS without setting up its module loader, which is a third of a short command's time. */
const AS_COMMONJS = { format: "cjs", minify: true, outExtension: { ".js": ".cjs" } } as const

/** `cli.cjs` is one file. Whatever else it imports on demand is an entry of a second bundle, beside the library. */
export async function buildProgram(): Promise<Files> {
  const entryPoints: Record<string, string> = { index: "index.ts" }
  const onDemand = onImport(/./, ({ kind, path: specifier, resolveDir }) => {
    if (kind !== "dynamic-import" || BUILT_IN.test(specifier) || specifier.startsWith("node:")) return undefined
    const source = specifier.startsWith(".") ? path.relative("", path.join(resolveDir, specifier)) : specifier
    const name = source.replace(/\.[jt]s$/, "").replace(/[\\/]/g, "-")
    entryPoints[name] = source
    return { path: `./${name}.js`, external: true }
  })
  const main = await bundle({
    ...AS_COMMONJS,
    // The program writes ES modules, so tools that go by its text need telling that it is not one.
    banner: { js: '"use strict";module.exports={};const __ocpUrl=require("node:url").pathToFileURL(__filename).href;' },
    define: { "import.meta.url": "__ocpUrl" },
    plugins: [oneProfiles, onDemand],
    entryPoints: { cli: "cli/main.ts" },
  })
  const rest = await bundle({ ...ON_NODE, plugins: [withoutNodeGyp, oneProfiles, withoutUnused], entryPoints })
  const contents = readdirSync("profiles")
    .filter((file) => file.endsWith(".ts"))
    .map((file) => `export * from "./profiles/${file}"\n`)
    .join("")
  const profiles = await bundle({ ...AS_COMMONJS, stdin: { contents, resolveDir: "." } })
  return {
    ...rest,
    "cli.cjs": main["cli.cjs"] ?? "",
    "cli.LICENSES.txt": main["LICENSES.txt"] ?? "",
    "profiles.cjs": profiles["stdin.cjs"] ?? "",
  }
}

/** Both bundles import the profiles and the error class from one file, so that each is one object in the program. */
const oneProfiles = keepOutside(/\.\/profiles\/\w+\.ts$/, "./profiles.cjs")

/** This halves the code that an install has to load. */
const withoutUnused: Plugin = {
  name: "without-unused",
  setup(build) {
    build.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }))
    build.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {}" }))
  },
}
