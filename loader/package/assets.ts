import { existsSync, readFileSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import { type Files, formatJson } from "../fs/files.ts"
import type { Manifest } from "./manifest.ts"

export interface Facade {
  /** Its folder in the assets. */
  folder: string
  /** The release that it mirrors. */
  version: string
  /** The real package has further subpaths that hold only types. */
  typesOnly?: boolean
  /** A project's copy carries the real type declarations. */
  isTyped?: boolean
}

/** The packages that OCP stands in for. */
export const FACADES: Record<string, Facade> = {
  "@opencode-ai/plugin": { folder: "plugin", version: "1.19.6", isTyped: true },
  "@opencode-ai/sdk": { folder: "sdk", version: "1.19.6", isTyped: true },
  "@opencode/plugin": { folder: "plugin2", version: "2.3.0", typesOnly: true },
}

/** Inside the assets a facade is not a package yet, and its manifest has another name. */
export const FACADE_MANIFEST = "manifest.json"

/** The built files that OCP copies into trees and hosts: `runtime/`, `facades/`, and the host plugin in `resident/`. */
export interface Assets {
  /** A hash of the files. A tree that carries another one is adapted again. */
  build: string
  files: Files
}

/** A missing file stops a command here, before its first write. The texts are read when they are first needed. */
export function readAssets(folder: string): Assets {
  const existing = (name: string): string => {
    if (existsSync(`${folder}/${name}`)) return `${folder}/${name}`
    const message = `OCP's built file ${path.join(folder, name)} is missing.`
    throw new OcpError("OCP_NOT_BUILT", message, "Install OCP again; in a checkout, run: npm run build")
  }
  const index = readFileSync(existing("kit.json"), "utf8")
  const { build, files: names } = JSON.parse(index) as { build: string; files: string[] }
  const files: Files = { "kit.json": index }
  for (const name of names) {
    const file = existing(name)
    let text: string | undefined
    Object.defineProperty(files, name, { enumerable: true, get: () => (text ??= readFileSync(file, "utf8")) })
  }
  return { build, files }
}

export function pickFiles(assets: Assets, folder: string): Files {
  const inside = Object.entries(assets.files).filter(([name]) => name.startsWith(`${folder}/`))
  return Object.fromEntries(inside.map(([name, text]) => [name.slice(folder.length + 1), text]))
}

/** A facade as a package. `fields` go into its manifest, such as the exact version that a plugin pins. */
export function buildFacadeFiles(assets: Assets, name: string, fields: Manifest = {}): Files {
  const { [FACADE_MANIFEST]: _manifest, ...files } = pickFiles(assets, `facades/${FACADES[name]?.folder}`)
  return { ...files, "package.json": formatJson({ ...readFacadeManifest(assets, name), ...fields }) }
}

export function readFacadeManifest({ files, build }: Assets, name: string): Manifest {
  return { ...JSON.parse(files[`facades/${FACADES[name]?.folder}/${FACADE_MANIFEST}`] ?? ""), ocpFacade: build }
}

/** A project that names an API without types itself is developing against it, and keeps the real package. */
export function hasTypes(name: string): boolean {
  return !!FACADES[name]?.isTyped
}

export function isFacade(name: string): boolean {
  return Object.hasOwn(FACADES, name)
}
