import path from "node:path"
import { OcpError } from "../profiles/error.ts"
import { type Files, readText } from "./files.ts"
import type { Manifest } from "./manifest.ts"

/** The packages that OCP stands in for, each with its folder in the kit and the release that it mirrors. */
export const FACADES: Record<string, { folder: string; version: string; typesOnly?: boolean }> = {
  "@opencode-ai/plugin": { folder: "plugin", version: "1.19.6" },
  "@opencode-ai/sdk": { folder: "sdk", version: "1.19.6" },
  "@opencode/plugin": { folder: "plugin2", version: "2.3.0", typesOnly: true },
}

/** Inside the kit a facade is not a package yet, and its manifest has another name. */
export const FACADE_MANIFEST = "manifest.json"

/** The built files that OCP copies into trees and hosts: `runtime/`, `facades/<folder>/` and `resident/`. */
export interface Kit {
  /** A hash of the files. A tree that carries another one is adapted again. */
  build: string
  files: Files
}

/** Reads the whole kit, so that a missing file stops a command before its first write. */
export function readKit(folder: string): Kit {
  const read = (name: string): string => {
    const text = readText(path.join(folder, name))
    if (text !== undefined) return text
    const message = `OCP's built file ${path.join(folder, name)} is missing.`
    throw new OcpError("OCP_NOT_BUILT", message, "Install OCP again; in a checkout, run: npm run build")
  }
  const index = read("kit.json")
  const { build, files } = JSON.parse(index) as { build: string; files: string[] }
  return { build, files: { ...Object.fromEntries(files.map((name) => [name, read(name)])), "kit.json": index } }
}

export function filesUnder(kit: Kit, folder: string): Files {
  const inside = Object.entries(kit.files).filter(([name]) => name.startsWith(`${folder}/`))
  return Object.fromEntries(inside.map(([name, text]) => [name.slice(folder.length + 1), text]))
}

/** A facade as a package. `fields` go into its manifest, such as the exact version that a plugin pins. */
export function facadeFiles(kit: Kit, name: string, fields: Manifest = {}): Files {
  const { [FACADE_MANIFEST]: text = "", ...files } = filesUnder(kit, `facades/${FACADES[name]?.folder}`)
  const manifest = { ...JSON.parse(text), ocpFacade: kit.build, ...fields }
  return { ...files, "package.json": `${JSON.stringify(manifest, null, 2)}\n` }
}

export function isFacade(name: string): boolean {
  return Object.hasOwn(FACADES, name)
}
