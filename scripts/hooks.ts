import { createHash } from "node:crypto"
import { brotliCompressSync, constants } from "node:zlib"
import { type Files, under } from "../loader/fs/files.ts"
import type { Assets } from "../loader/package/assets.ts"
import { BANNER } from "../loader/project/folder.ts"
import { bundle, withoutNodeGyp } from "./bundle.ts"
import { buildFacadeTypes } from "./facade-types.ts"

const HOOKS = {
  pnpmfile: "pnpmfile/index.ts",
  "yarn-plugin": "yarn-plugin/index.ts",
  arborist: "arborist-hook/index.ts",
  register: "arborist-hook/register.ts",
  apply: "loader/project/entry-apply.ts",
}

/** The hooks that `ocp hook` and `ocp overrides` copy into a project. */
const COPIED = ["pnpmfile.cjs", "yarn-plugin.cjs", "apply.cjs"]

/** Builds the installer hooks, by their paths under `dist/`. Each is one CommonJS file with the assets inside it. */
export async function buildHooks(assets: Assets): Promise<Files> {
  const wanted = Object.entries(assets.files).filter(([name]) => /^(runtime|facades)\//.test(name))
  const files = JSON.stringify({ ...Object.fromEntries(wanted), ...buildFacadeTypes(assets) })
  const bundles = await Promise.all(Object.entries(HOOKS).map(([name, source]) => bundleHook(name, source)))

  // Lockfiles hold this, and it is what makes a manager resolve again, so it covers the hooks' own code too.
  const build = createHash("sha256").update(files).update(JSON.stringify(bundles)).digest("hex").slice(0, 12)
  const packed = brotliCompressSync(files, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } }).toString("base64")
  // The code generates ES modules, so tools that go by its text need telling that it is not one.
  const heading = `${BANNER} (format 1, build ${build}). Do not edit.\n"use strict";\nmodule.exports = {};`
  const hooks = bundles.map(([name, code]) => [
    name,
    `${heading}const OCP_BUILD="${build}",OCP_ASSETS="${packed}";\n${code}`,
  ])
  const index = JSON.stringify({ format: 1, build, files: ["files.json", ...COPIED] })
  return under("hooks", { ...Object.fromEntries(hooks), "files.json": files, "kit.json": index })
}

/** The file travels alone, so its licences are in it. */
async function bundleHook(name: string, source: string): Promise<[string, string]> {
  const options = { format: "cjs" as const, entryPoints: { hook: source }, minify: true, plugins: [withoutNodeGyp] }
  const { "hook.js": code, "LICENSES.txt": licences = "" } = await bundle(options)
  return [`${name}.cjs`, `${code}\n${licences.replace(/^/gm, "// ")}\n`]
}
