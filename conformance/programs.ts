import { chmodSync } from "node:fs"
import path from "node:path"
import { getMessage, OcpError } from "../profiles/error.ts"
import { supportedHosts } from "../profiles/index.ts"
import { findOnPath } from "../profiles/installed.ts"
import { npm } from "./npm.ts"
import { cached } from "./places.ts"

/** A program in its makers' npm package. `{platform}` stands for `linux-x64` and the like. */
type Release = [spec: string, file: string]

const PACKAGE_MANAGERS: Record<string, Release> = {
  npm: ["npm@11.19.1", "bin/npm-cli.js"],
  npm10: ["npm@10.9.11", "bin/npm-cli.js"],
  npm12: ["npm@12.2.3", "bin/npm-cli.js"],
  pnpm: ["@pnpm/exe.{platform}@12.31.0", "pnpm"],
  pnpm9: ["pnpm@9.15.9", "bin/pnpm.cjs"],
  pnpm10: ["pnpm@10.34.11", "bin/pnpm.cjs"],
  pnpm11: ["pnpm@11.29.2", "bin/pnpm.mjs"],
  pnpm12: ["@pnpm/exe.{platform}@12.31.0", "pnpm"],
  yarn: ["@yarnpkg/cli-dist@4.19.0", "bin/yarn.js"],
  yarn3: ["@yarnpkg/cli-dist@3.8.7", "bin/yarn.js"],
  yarn1: ["yarn@1.22.22", "bin/yarn.js"],
  bun: ["@oven/bun-{platform}@1.5.0", "bin/bun"],
}

/** The hosts search with ripgrep. Its makers publish nothing on npm, so this build serves only where none is installed. */
const RIPGREP: Release = ["@vscode/ripgrep-{platform}@1.18.0", "bin/rg"]

const RELEASES = new Map(Object.entries({ ...PACKAGE_MANAGERS, rg: RIPGREP }))
for (const { id, program } of supportedHosts) {
  const { release, version, oldest } = program
  if (release) RELEASES.set(id, [`${release.package}@${version}`, release.file])
  if (release && oldest) RELEASES.set(`${id}@oldest`, [`${release.package}@${oldest}`, release.file])
}

/** The executable of a host (by id, or `<id>@oldest`) or a package manager, downloaded on first use. Undefined for any other name. */
export async function pinnedProgram(name: string): Promise<string | undefined> {
  const release = RELEASES.get(name)
  const [installed] = release === RIPGREP ? findOnPath([name], process.env) : []
  if (installed) return installed
  if (!release) return undefined
  const spec = release[0].replace("{platform}", `${process.platform}-${process.arch}`)
  const folder = await cached(spec, async (staging) => {
    const { pacote, options } = await npm()
    await pacote.extract(spec, staging, options)
    chmodSync(path.join(staging, release[1]), 0o755)
  }).catch((cause: unknown) => {
    const message = `Could not download ${spec}: ${getMessage(cause)}`
    throw new OcpError("OCP_DOWNLOAD_FAILED", message, "Check the network and `npm config get registry`.", { cause })
  })
  return path.join(folder, release[1])
}
