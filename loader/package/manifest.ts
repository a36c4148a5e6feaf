import path from "node:path"
import { getMessage, OcpError } from "../../profiles/error.ts"
import { isRecord } from "../../runtime/util/plain.ts"
import { attempt, readText } from "../fs/files.ts"

type Ranges = Record<string, string>

export interface Manifest {
  name?: string
  version?: string
  main?: unknown
  bin?: unknown
  exports?: unknown
  keywords?: unknown
  engines?: Ranges
  dependencies?: Ranges
  devDependencies?: Ranges
  peerDependencies?: Ranges
  optionalDependencies?: Ranges
  "oc-themes"?: unknown
  ocp?: unknown
  /** On a facade: the build that it comes from. */
  ocpFacade?: string
  /** On a facade that no installer put there. */
  ocpSupplied?: boolean
}

/** The choices that shape a package's entries. */
export interface Settings {
  /** The id of the host whose cache holds the tree. */
  hint?: string
  providerShim: boolean
  /** A config names the package as a provider, so it gets a provider entry even where no factory can be seen. */
  provider?: boolean
  /** The package is among a project's dependencies, where a host is only one of those who import it. */
  inProject?: boolean
}

/** The `ocp` field of an adapted package.json: what was done, and all that is needed to undo it. */
export interface Marker extends Settings {
  format: 1
  build: string
  /** The text of package.json as it was published. */
  original: string
  /** The facades that were put in the package's own node_modules. */
  supplied: string[]
  /** Where the package was a symlink: its target. */
  link?: string
}

/** The folder, inside a package, that holds the entries and their runtime. */
export const ENTRY_FOLDER = ".ocp-entry"

/** The hint for one of the user's files that OCP cannot read or add to. */
export const CORRECT_THE_FILE = "Correct the file, then run the command again."

export function parseManifest(text: string, file: string): Manifest {
  try {
    const manifest: unknown = JSON.parse(text.replace(/^\uFEFF/, ""))
    if (!isRecord(manifest)) throw new Error("it is not an object")
    return manifest
  } catch (error) {
    const message = `${file} is not a valid manifest: ${getMessage(error)}`
    throw new OcpError("OCP_BAD_MANIFEST", message, "Correct the file, or get the package again with: ocp update")
  }
}

/** Undefined when the folder has no package.json. */
export function readManifest(folder: string): Manifest | undefined {
  const file = path.join(folder, "package.json")
  const text = readText(file)
  return text === undefined ? undefined : parseManifest(text, file)
}

/** Also undefined for a damaged one: such a package says nothing about itself, and its manager has accepted it. */
export function tryManifest(folder: string): Manifest | undefined {
  return attempt(() => readManifest(folder))
}

/** The text of a package.json as it was published, whether or not it has been adapted since. */
export function toPublished(text: string, file = "package.json"): string {
  return readMarker(parseManifest(text, file))?.original ?? text
}

export function readMarker({ ocp }: Manifest = {}): Marker | undefined {
  return isRecord(ocp) && typeof ocp.original === "string" ? (ocp as unknown as Marker) : undefined
}

/** Whether a package already has the entries that this build would give it. */
export function isCurrent(folder: string, manifest: Manifest, build: string, settings: Settings): boolean {
  const marker = readMarker(manifest)
  if (marker?.build !== build || marker.providerShim !== settings.providerShim) return false
  if (settings.provider && !marker.provider) return false
  return readText(path.join(folder, ENTRY_FOLDER, "server.mjs"))?.includes(build) ?? false
}
