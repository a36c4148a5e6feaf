import { onTestFinished } from "vitest"
import type { HostOptions } from "../../conformance/host.ts"
import { Sandbox, type SandboxOptions } from "../../conformance/sandbox.ts"
import { type HostProfile, opencode2, supportedHosts } from "../../profiles/index.ts"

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
  onTestFinished(() => box.close())
  return box
}

/** One host in a sandbox of its own. */
export async function hostInSandbox(profile: HostProfile, options?: HostOptions) {
  const box = await sandbox()
  return { box, host: await box.host(profile, options) }
}
