import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import npa from "npm-package-arg"
import { create } from "tar"
import { toIntegrity } from "../loader/package/facade-tarball.ts"
import { type Files, writeFiles } from "./files.ts"
import { npm } from "./npm.ts"
import { cached } from "./places.ts"

/** Real packages are resolved as the registry stood on this day, so that a new release cannot change a test. */
export const STOCK_DATE = "2027-01-01"

export interface Manifest {
  name: string
  version: string
  [field: string]: unknown
}

/** One version of one package, as a registry holds it. */
export interface Package {
  manifest: Manifest
  integrity: string
  tarball(): Promise<Buffer>
}

/** A package written in place: its manifest's fields, with `files` holding the contents. */
export interface InlinePackage {
  name: string
  /** 1.0.0 when absent. */
  version?: string
  /** With an `index.js` here and no `exports`, `main` defaults to it. `type` defaults to "module". */
  files?: Files
  [field: string]: unknown
}

export function packInline({ files = {}, ...fields }: InlinePackage): Package {
  const main = "index.js" in files && !fields.exports ? "index.js" : undefined
  const manifest = { version: "1.0.0", type: "module", main, ...fields }
  const folder = mkdtempSync(path.join(tmpdir(), "ocp-pack-"))
  try {
    writeFiles(folder, { "package.json": manifest, ...files })
    const options = { cwd: folder, prefix: "package", gzip: true, portable: true, mtime: new Date(5e11) }
    return toPackage(manifest, create({ ...options, sync: true }, readdirSync(folder)).read() as Buffer)
  } finally {
    rmSync(folder, { recursive: true })
  }
}

export function toPackage(manifest: Manifest, bytes: Buffer): Package {
  return { manifest: toPublished(manifest), integrity: toIntegrity(bytes), tarball: async () => bytes }
}

type Locked = Pick<Package, "manifest" | "integrity">

/** A real package and all that it installs, peers included, as of `STOCK_DATE`. */
export async function fetchPinnedClosure(spec: string): Promise<Package[]> {
  const { name, rawSpec } = npa(spec)
  const folder = await cached(`closure ${STOCK_DATE} ${spec}`, async (staging) => {
    const closure = await resolveClosure({ dependencies: { [name ?? spec]: rawSpec } }, new Date(STOCK_DATE))
    await Promise.all(closure.filter(({ manifest }) => !manifest.os).map((each) => each.tarball()))
    writeFiles(staging, { "closure.json": closure })
  })
  return (JSON.parse(readFileSync(path.join(folder, "closure.json"), "utf8")) as Locked[]).map(toDownloadable)
}

/** The optional packages of every platform are listed, because Yarn and `npm ci` ask for them all. */
export async function resolveClosure(project: object, before?: Date): Promise<Package[]> {
  const { default: Arborist } = await import("@npmcli/arborist")
  const { options } = await npm()
  const empty = mkdtempSync(path.join(tmpdir(), "ocp-resolve-"))
  try {
    writeFiles(empty, { "package.json": project })
    const fixed = { path: empty, before, force: true, ignoreScripts: true, legacyPeerDeps: false }
    const tree = await new Arborist({ ...options, ...fixed } as object).buildIdealTree()
    return [...tree.inventory.values()].flatMap(({ package: manifest, integrity }) =>
      integrity ? toDownloadable({ manifest: toPublished(manifest), integrity }) : [],
    )
  } finally {
    rmSync(empty, { recursive: true })
  }
}

/** Leaves out what npm adds about where a package came from. */
function toPublished(manifest: object): Manifest {
  return Object.fromEntries(Object.entries(manifest).filter(([key]) => !/^(_|dist$)/.test(key))) as Manifest
}

function toDownloadable({ manifest, integrity }: Locked): Package {
  async function tarball(): Promise<Buffer> {
    const folder = await cached(`tarball ${integrity}`, async (staging) => {
      const { pacote, options } = await npm()
      const spec = `${manifest.name}@${manifest.version}`
      await pacote.tarball.file(spec, path.join(staging, "package.tgz"), { ...options, integrity })
    })
    return readFileSync(path.join(folder, "package.tgz"))
  }
  return { manifest, integrity, tarball }
}
