import { type DetectOptions, detectRunning } from "../../../profiles/detect.ts"
import { OcpError } from "../../../profiles/error.ts"
import { unknown } from "../../../profiles/index.ts"
import { refusal } from "../../../profiles/unsupported.ts"

/** A program that is no host, such as a plugin's own tests, can run Promise v2 plugins through `createPromiseV2Host`. */
export function assertPromiseV2(options?: DetectOptions): void {
  const host = detectRunning(options).profile
  if (host.capabilities.promiseV2 || host === unknown) return
  const { message, hint } = refusal(host)
  throw new OcpError("OCP_PROMISE_V2_UNSUPPORTED", message, hint)
}

export function assertEffectV2(): void {
  const host = detectRunning().profile
  if (host.capabilities.effectV2) return
  const hint =
    'Port it to define({ id, setup }) from "@opencode-ai/plugin/v2/promise", or run it on OpenCode 1.x or Kilo.'
  // A host shows only an error's message, so the way forward is in it.
  const message = `@opencode-ai/plugin/v2/effect cannot run on ${host.name}. ${hint}`
  throw new OcpError("OCP_EFFECT_V2_UNSUPPORTED", message, hint)
}
