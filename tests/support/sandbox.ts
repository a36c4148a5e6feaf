import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import path from "node:path"
import { expect, onTestFinished } from "vitest"
import type { HostOptions } from "../../conformance/host.ts"
import { pinnedProgram } from "../../conformance/programs.ts"
import { Sandbox, type SandboxOptions } from "../../conformance/sandbox.ts"
import { type HostProfile, opencode2, supportedHosts } from "../../profiles/index.ts"
import { forRelease } from "../../profiles/releases.ts"
import { recordFolder } from "../../runtime/report/load-record.ts"

export { until } from "../../conformance/command.ts"
export { Sandbox }

export const classicHosts = supportedHosts.filter((profile) => profile.pluginApi === "classic")

/** Every way to start a host, for `describe.each`. */
export const hostModes: { title: string; profile: HostProfile; service?: boolean }[] = [
  ...supportedHosts.map((profile) => ({ title: profile.name, profile })),
  { title: `${opencode2.name} under its service`, profile: opencode2, service: true },
]

/** A sandbox that closes when the running test ends. In `beforeAll`, use `Sandbox.open` and close it yourself. */
export async function sandbox(options?: SandboxOptions) {
  const box = await Sandbox.open(options)
  onTestFinished(async () => {
    const alarms = takePatchFailures(box)
    await box.close()
    expect(alarms, "patches that reported a failure").toEqual([])
  })
  return box
}

/** The `patch-failed` codes in the hosts' load records. A test that provokes them must take them, or it fails. */
export function takePatchFailures(box) {
  const files = supportedHosts
    .map((profile) => recordFolder(profile, box.env))
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder, { withFileTypes: true }))
    .filter((entry) => entry.isFile() && entry.name.endsWith(".json"))
    .map((entry) => path.join(entry.parentPath, entry.name))
  const codes = files.flatMap((file) => {
    const found = readFileSync(file, "utf8").match(/patch-failed:[\w.-]+/g) ?? []
    if (found.length) rmSync(file)
    return found
  })
  return [...new Set(codes)].sort()
}

/** The profile of a host's oldest supported release, for `hostInSandbox` and `addHost`. */
export function atOldest(profile: HostProfile): HostProfile {
  const { name, program } = profile
  const version = program.oldest
  return { ...forRelease(profile, version), name: `${name} at ${version}`, program: { ...program, version } }
}

export async function addHost(box: Sandbox, profile: HostProfile, options?: HostOptions) {
  const { id, program } = profile
  if (program.version === program.oldest) box.link(id, await pinnedProgram(`${id}@oldest`))
  return box.host(profile, options)
}

/** One host in a sandbox of its own. */
export async function hostInSandbox(profile: HostProfile, options?: HostOptions) {
  const box = await sandbox()
  return { box, host: await addHost(box, profile, options) }
}
