import { mkdirSync, mkdtempSync, realpathSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { versionIn } from "../profiles/detect.ts"
import { type Env, ownCache } from "../profiles/folders.ts"
import type { VersionOf } from "../profiles/installed.ts"
import { attempt, readText, remove, replaceFile } from "./files.ts"

export interface HostVersions {
  of: VersionOf
  /** Keeps the answers for later commands. Starting a host to ask takes longer than most of them do. */
  save(): void
}

type Known = Record<string, { stamp: string; version: string }>

export function hostVersions(env: Env): HostVersions {
  const file = path.join(ownCache(env), "hosts.json")
  const learnt: Known = {}
  const known = (): Known => attempt(() => JSON.parse(readText(file) ?? "").programs) ?? {}

  return {
    async of(program) {
      const real = attempt(() => realpathSync(program))
      if (!real) return undefined
      const { size, mtimeMs } = statSync(real)
      const stamp = `${size} ${mtimeMs}`
      const remembered = learnt[real] ?? known()[real]
      if (remembered?.stamp === stamp) return remembered.version
      const packaged = packagedVersion(real)
      if (packaged) return packaged
      const version = await ask(program, env)
      if (version) learnt[real] = { stamp, version }
      return version
    },
    save() {
      if (!Object.keys(learnt).length) return
      attempt(() => {
        mkdirSync(path.dirname(file), { recursive: true })
        replaceFile(file, JSON.stringify({ format: 1, programs: { ...known(), ...learnt } }))
      })
    },
  }
}

/** A host that was installed from npm lies in `bin/`, beside a manifest that has the answer. */
function packagedVersion(program: string): string | undefined {
  const { name, version } = attempt(() => JSON.parse(readText(path.join(program, "../../package.json")) ?? "")) ?? {}
  return /^(opencode-(ai$|linux|darwin|windows)|@(opencode|kilocode|mimo-ai)\/)/.test(name)
    ? versionIn(version)
    : undefined
}

/** A host makes its folders even for `--version`, so it is given scratch ones. */
async function ask(program: string, env: Env): Promise<string | undefined> {
  const { default: spawn } = await import("cross-spawn")
  const scratch = mkdtempSync(path.join(tmpdir(), "ocp-"))
  const folders = Object.fromEntries(["CONFIG", "DATA", "CACHE", "STATE"].map((kind) => [`XDG_${kind}_HOME`, scratch]))
  const options = { env: { ...env, ...folders }, encoding: "utf8", timeout: 20_000, killSignal: "SIGKILL" } as const
  const { status, stdout } = spawn.sync(program, ["--version"], options)
  remove(scratch)
  return status === 0 ? versionIn(stdout) : undefined
}
