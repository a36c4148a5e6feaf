import { execFileSync } from "node:child_process"
import type { Outcome } from "../conformance/command.ts"
import type { Sandbox } from "../conformance/sandbox.ts"
import type { Env } from "../profiles/folders.ts"
import type { Side } from "./measure.ts"

/** The real plugins of the compatibility table. Only the first was looked at while tuning. */
export const REAL_PLUGINS: string[] = [
  "opencode-pty@0.1.3",
  "@tarquinen/opencode-dcp@3.1.14",
  "opencode-skills@0.1.7",
  "@sureshsankaran/opencode-destructive-check@1.0.5",
  "opencode-prompt-recorder@1.9.9",
  "opencode-lmstudio@0.3.0",
  "opencode-supermemory@2.0.10",
  "opencode-antigravity-auth@1.6.0",
  "opencode-anthropic-auth@0.0.13",
  "@oh-my-kiro/oh-my-kiro@2.0.7",
  "opencode-qwencode-auth@1.3.0",
  "opencode-orchestrator@1.7.22",
  "oh-my-opencode@4.19.4",
  "context-mode@1.0.169",
]

/** A command that fails is not a fast one. */
export async function must<T extends Outcome>(command: Promise<T>): Promise<T> {
  const outcome = await command
  if (outcome.code !== 0) throw new Error(`A command of the benchmark failed:\n${outcome.output}`)
  return outcome
}

export function seconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(2)} s`
}

/** Runs Node on the sandbox's files from outside it, and without its certificate: both would pad an empty process. */
export function directly(box: Sandbox, env: Env, ...args: string[]): Side {
  const options = { cwd: box.project, env: { ...env, NODE_EXTRA_CA_CERTS: undefined } }
  return { run: () => execFileSync(process.execPath, args, options) }
}
