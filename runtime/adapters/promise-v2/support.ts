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
