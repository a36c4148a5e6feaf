import { brotliDecompressSync } from "node:zlib"
import type { Assets } from "../package/assets.ts"

// The build writes these into each hook, so that its one file needs nothing else.
declare const OCP_BUILD: string
declare const OCP_ASSETS: string

export const build: string = OCP_BUILD

let assets: Assets | undefined

/** Unpacked on first use: a project with no plugin never pays for it. */
export function loadEmbeddedAssets(): Assets {
  assets ??= { build, files: JSON.parse(brotliDecompressSync(Buffer.from(OCP_ASSETS, "base64")).toString()) }
  return assets
}
