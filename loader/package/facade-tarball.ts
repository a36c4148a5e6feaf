import { createHash } from "node:crypto"
import { gzipSync } from "node:zlib"
import { Header } from "tar/header"
import type { Files } from "../fs/files.ts"
import { type Assets, buildFacadeFiles } from "./assets.ts"

export interface FacadeTarball {
  /** It holds the build, because bun and Yarn classic keep an old package for as long as its path is the same. */
  fileName: string
  bytes: Buffer
  integrity: string
}

const BLOCK = 512
const PLAIN_FILE = { type: "File", mode: 0o644, mtime: new Date(0) } as const

export function packFacade(assets: Assets, name: string, version: string): FacadeTarball {
  const bytes = pack(buildFacadeFiles(assets, name, { version }))
  const fileName = `${name.slice(1).replace("/", "-")}-${version}-${assets.build}.tgz`
  return { fileName, bytes, integrity: toIntegrity(bytes) }
}

export function toIntegrity(bytes: Buffer): string {
  return `sha512-${createHash("sha512").update(bytes).digest("base64")}`
}

/** The same files give the same bytes, so that a lockfile's integrity holds on every machine. */
export function pack(files: Files): Buffer {
  const blocks = Object.keys(files)
    .sort()
    .flatMap((name) => {
      const body = Buffer.from(files[name] ?? "")
      const header = new Header({ ...PLAIN_FILE, path: `package/${name}`, size: body.length })
      header.encode()
      return [header.block as Buffer, body, Buffer.alloc(-body.length & (BLOCK - 1))]
    })
  // Not compressed: what deflate gives differs between builds of zlib. Byte 9 names the operating system.
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { level: 0 }).fill(255, 9, 10)
}
