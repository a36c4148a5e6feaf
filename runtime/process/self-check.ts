/** Each has a row in docs/architecture.md. */
export const PATCHES = [
  "mock.module",
  "then",
  "clearAll",
  "Bun.plugin",
  "env-bridge",
  "per-project",
  "ties",
  "fetch",
  "Bun.file",
  "Bun.spawn",
  "workflow",
  "ai-sdk",
  "native-client",
  "host-service",
] as const

type Patch = (typeof PATCHES)[number]

export interface PatchReporter {
  problem(code: `patch-failed:${Patch}`, message: string): void
}

/**
 * For a self-check that has proof, such as a call that the host has finished and the patch never saw. A patch can be in
 * place and still be passed by, so a check looks at its effect. `loss` says what the user goes without.
 */
export function reportPatch(report: PatchReporter, patch: Patch, loss: string): void {
  report.problem(`patch-failed:${patch}`, `OCP's "${patch}" patch does not work here, so ${loss}`)
}
