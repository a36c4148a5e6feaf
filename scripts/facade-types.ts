import { readFileSync } from "node:fs"
import { posix } from "node:path"
import type { Files } from "../loader/fs/files.ts"
import { type Assets, FACADE_MANIFEST, FACADES, hasTypes } from "../loader/package/assets.ts"

type Exports = Record<string, { types: string }>

const SPECIFIER = /(?<=\bfrom "|\bimport\(")[^"]+/g
const ZOD = "zod/index.d.ts"
/** Fifty files of translated messages, which no plugin's types mention. */
const LEFT_OUT = /^export \* as locales from .*\n/m

/** The files that give a project's facades the real packages' type declarations, by their paths in the assets. */
export function buildFacadeTypes(assets: Assets): Files {
  const files: Files = {}
  for (const name of Object.keys(FACADES).filter(hasTypes)) {
    const folder = `facades/${FACADES[name]?.folder}`
    const real: { exports: Exports; dependencies: Files } = JSON.parse(read(`${name}/package.json`))
    const manifest = JSON.parse(assets.files[`${folder}/${FACADE_MANIFEST}`] ?? "")
    const roots = Object.entries(real.exports).map(([subpath, { types }]) => {
      const file = posix.join(name, types)
      manifest.exports[subpath] = { types: `./types/${file}`, default: manifest.exports[subpath] }
      return file
    })
    // The plugin API's types are the SDK's, and a class with private members matches only its own declaration.
    manifest.dependencies = Object.fromEntries(Object.entries(real.dependencies).filter(([each]) => hasTypes(each)))
    files[`${folder}/${FACADE_MANIFEST}`] = JSON.stringify(manifest)
    for (const [file, text] of collectDeclarations(roots)) files[`${folder}/types/${file}`] = text
  }
  return files
}

/** All that `roots` import, zod's declarations included: its code is bundled, so no installed copy is there to ask. */
function collectDeclarations(roots: string[]): Map<string, string> {
  const found = new Map(roots.map((file) => [file, ""]))
  for (const file of found.keys()) {
    const follow = (specifier: string): string => {
      if (specifier !== "zod" && !specifier.startsWith(".")) return specifier
      const target = specifier === "zod" ? ZOD : posix.join(posix.dirname(file), specifier).replace(/(\.js)?$/, ".d.ts")
      if (!found.has(target)) found.set(target, "")
      return `./${posix.relative(posix.dirname(file), target).replace(/\.d\.ts$/, ".js")}`
    }
    found.set(file, read(file).replace(LEFT_OUT, "").replace(SPECIFIER, follow))
  }
  return found
}

function read(file: string): string {
  return readFileSync(`node_modules/${file}`, "utf8")
}
