import { mkdirSync, mkdtempSync, realpathSync, statSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { extractVersion, programName } from "../../profiles/detect.ts"
import { type Env, locateFolders, ownCache } from "../../profiles/folders.ts"
import { isInHostScope, supportedHosts } from "../../profiles/index.ts"
import type { VersionOf } from "../../profiles/installed.ts"
import { opencode } from "../../profiles/opencode.ts"
import { attempt, listNames, readJson, remove, replaceFile } from "../fs/files.ts"
import { tryManifest } from "../package/manifest.ts"

export interface HostVersions {
  of: VersionOf
  /** Keeps the answers for later commands. Starting a host to ask takes longer than most of them do. */
  save(): void
}

type Known = Record<string, { stamp: string; version: string }>

/** Every host is an executable with Bun inside it, many times this size. */
const SMALLEST_HOST = 16 * 1024 * 1024

export function openHostVersions(env: Env): HostVersions {
  const file = path.join(ownCache(env), "hosts.json")
  const learnt: Known = {}
  const answers = new Map<string, string | undefined>()
  const known = (): Known => readJson<{ programs: Known }>(file)?.programs ?? {}

  return {
    async of(program) {
      const real = attempt(() => realpathSync(program))
      if (!real) return undefined
      const { size, mtimeMs } = statSync(real)
      const stamp = `${size} ${mtimeMs}`
      // A shim of mise, asdf or Volta stays the same file while the program behind it changes.
      const isHost =
        size >= SMALLEST_HOST && supportedHosts.some((host) => host.program.names.includes(programName(real)))
      const remembered = isHost ? known()[real] : undefined
      if (remembered?.stamp === stamp) return remembered.version
      const packaged = readPackagedVersion(real)
      if (packaged) return packaged
      if (!answers.has(program)) answers.set(program, await ask(program, env))
      const version = answers.get(program)
      if (version && isHost) learnt[real] = { stamp, version }
      return version
    },
    save() {
      if (!Object.keys(learnt).length) return
      attempt(() => replaceFile(file, JSON.stringify({ format: 1, programs: { ...known(), ...learnt } })))
    },
  }
}

/** A host that was installed from npm lies in `bin/`, beside a manifest that has the answer. */
function readPackagedVersion(program: string): string | undefined {
  const { name = "", version = "" } = tryManifest(path.join(program, "../..")) ?? {}
  return /^opencode-(ai$|linux|darwin|windows)/.test(name) || isInHostScope(name) ? extractVersion(version) : undefined
}

/** A host makes its folders even for `--version`, so it is given scratch ones. */
async function ask(program: string, env: Env): Promise<string | undefined> {
  const { default: spawn } = await import("cross-spawn")
  const scratch = mkdtempSync(path.join(tmpdir(), "ocp-"))
  const options = {
    env: { ...env, ...mirrorXdgFolders(scratch, env) },
    encoding: "utf8",
    timeout: 20_000,
    killSignal: "SIGKILL",
  } as const
  const { status, stdout } = spawn.sync(program, ["--version"], options)
  remove(scratch)
  return status === 0 ? extractVersion(stdout) : undefined
}

/** Links to all in the XDG folders but the hosts' own, because a shim such as mise's finds the program through them. */
function mirrorXdgFolders(scratch: string, env: Env): Env {
  const variables = (["config", "data", "cache", "state"] as const).map((kind) => {
    const [real, mirror] = [path.resolve(locateFolders(opencode, env)[kind], ".."), path.join(scratch, kind)]
    mkdirSync(mirror)
    for (const name of attempt(() => listNames(real)) ?? []) {
      if (supportedHosts.some((host) => host.paths.app === name)) continue
      attempt(() => symlinkSync(path.join(real, name), path.join(mirror, name), "junction"))
    }
    return [`XDG_${kind.toUpperCase()}_HOME`, mirror]
  })
  return Object.fromEntries(variables)
}
