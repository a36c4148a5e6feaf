import { readdirSync } from "node:fs"
import path from "node:path"
import type { Plugin } from "esbuild"
import type { Files } from "../loader/files.ts"
import { bundle, ON_NODE } from "./bundle.ts"

/** The work of the commands that can end within a few milliseconds, where each further file to load would show. */
const BUILT_IN = /(doctor\/index|print-diagnosis|inventory|config-layers|loader\/(install|setup|update|remove))\.ts$/

/** Parts of npm that load with Arborist and that no command calls: audits, queries, signing, legacy encodings. */
const UNUSED = /^(@npmcli\/(metavuln-calculator|query)|@sigstore\/tuf|sigstore|encoding|iconv-lite)$/

/** `cli.js` is one file. Whatever else it imports on demand is an entry of a second bundle, beside the library. */
export async function buildProgram(): Promise<Files> {
  const entryPoints: Record<string, string> = { index: "index.ts" }
  const onDemand: Plugin = {
    name: "on-demand",
    setup(build) {
      build.onResolve({ filter: /./ }, ({ kind, path: specifier, resolveDir }) => {
        if (kind !== "dynamic-import" || BUILT_IN.test(specifier) || specifier.startsWith("node:")) return undefined
        const source = specifier.startsWith(".") ? path.relative("", path.join(resolveDir, specifier)) : specifier
        const name = source.replace(/\.[jt]s$/, "").replace(/[\\/]/g, "-")
        entryPoints[name] = source
        return { path: `./${name}.js`, external: true }
      })
    },
  }
  const main = await bundle({
    ...ON_NODE,
    splitting: false,
    plugins: [oneProfiles, onDemand],
    entryPoints: { cli: "cli/main.ts" },
  })
  const rest = await bundle({
    ...ON_NODE,
    plugins: [...(ON_NODE.plugins ?? []), oneProfiles, withoutUnused],
    entryPoints,
  })
  const contents = readdirSync("profiles")
    .map((file) => `export * from "./profiles/${file}"`)
    .join("\n")
  const { "stdin.js": profiles = "" } = await bundle({ splitting: false, stdin: { contents, resolveDir: "." } })
  return {
    ...rest,
    ...main,
    "profiles.js": profiles,
    "cli.LICENSES.txt": main["LICENSES.txt"] ?? "",
    "LICENSES.txt": rest["LICENSES.txt"] ?? "",
  }
}

/** Both bundles import the profiles and the error class from one file, so that each is one object in the program. */
const oneProfiles: Plugin = {
  name: "one-profiles",
  setup(build) {
    build.onResolve({ filter: /\.\/profiles\/\w+\.ts$/ }, () => ({ path: "./profiles.js", external: true }))
  },
}

/** This halves the code that an install has to load. */
const withoutUnused: Plugin = {
  name: "without-unused",
  setup(build) {
    build.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }))
    build.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {}" }))
  },
}
