import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { type BuildOptions, build, type Metafile, type OnResolveArgs, type OnResolveResult, type Plugin } from "esbuild"
import { type Files, toRelative } from "../loader/fs/files.ts"

/** Bundles in memory. The licences of the packages that went in come out as LICENSES.txt. */
export async function bundle(options: BuildOptions): Promise<Files> {
  const outdir = path.resolve("dist")
  const { outputFiles, metafile } = await build({
    bundle: true,
    splitting: options.format !== "cjs",
    format: "esm",
    platform: "node",
    target: "node20.17",
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "none",
    logLevel: "error",
    chunkNames: "[name]-[hash]",
    // A checkout's node_modules may be a link, and its target is no business of the output.
    preserveSymlinks: true,
    ...options,
    outdir,
    write: false,
    metafile: true,
  })
  const files = outputFiles.map((file) => [toRelative(outdir, file.path), file.text])
  const licences = collectLicences(metafile)
  return { ...Object.fromEntries(files), ...(licences && { "LICENSES.txt": licences }) }
}

/** A plugin that resolves the imports that match, or leaves one to esbuild by returning nothing. */
export function onImport(filter: RegExp, resolve: (args: OnResolveArgs) => OnResolveResult | undefined): Plugin {
  return { name: `import ${filter}`, setup: (build) => build.onResolve({ filter }, resolve) }
}

/** A plugin that leaves the imports that match out of the bundle, and leads them to a built file. */
export function keepOutside(filter: RegExp, file: string): Plugin {
  return onImport(filter, () => ({ path: file, external: true }))
}

/** Gives bundled CommonJS the `require` that an ES module lacks. */
export const WITH_REQUIRE: BuildOptions = {
  banner: { js: 'import{createRequire as __ocpRequire}from"node:module";const require=__ocpRequire(import.meta.url);' },
}

/** Each `entry-X.ts` of a folder, as the entry point `X`. */
export function listEntries(folder: string, prefix = "entry-"): Record<string, string> {
  const files = readdirSync(folder).filter((file) => file.startsWith(prefix))
  return Object.fromEntries(files.map((file) => [file.slice(prefix.length, -".ts".length), `${folder}/${file}`]))
}

function collectLicences({ outputs }: Metafile): string {
  const inputs = Object.values(outputs).flatMap((output) => Object.entries(output.inputs))
  const used = inputs.filter(([, input]) => input.bytesInOutput > 0).map(([file]) => file)
  const folders = new Set(used.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"))
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}\n`
  })
  return notices.join("\n----------\n\n")
}

/** npm's script runner asks where node-gyp is as soon as it loads. OCP runs no script through it. */
export const withoutNodeGyp: Plugin = {
  name: "without-node-gyp",
  setup: (build) =>
    build.onLoad({ filter: /run-script[\\/]lib[\\/]make-spawn-args\.js$/ }, ({ path: file }) => ({
      contents: readFileSync(file, "utf8").replace(/require\.resolve\('node-gyp[^)]+\)/, '"node-gyp"'),
    })),
}

export const ON_NODE: BuildOptions = {
  ...WITH_REQUIRE,
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
  plugins: [withoutNodeGyp],
}
