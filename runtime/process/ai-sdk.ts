import { fields } from "../util/plain.ts"
import { findHostService } from "./host-services.ts"

/** Has every copy of the AI SDK in the process call these listeners for each request, whether telemetry is on or not. */
export function addTelemetryIntegration(listeners: object): void {
  const sdk = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: object[] }
  sdk.AI_SDK_TELEMETRY_INTEGRATIONS ??= []
  sdk.AI_SDK_TELEMETRY_INTEGRATIONS.push(listeners)
}

/**
 * Has Kilo and OpenCode 1.x use the AI SDK in spite of `*_EXPERIMENTAL_NATIVE_LLM`. It works only in a call from the
 * fiber that is about to read the flag.
 */
export function switchOffNativeClient(): void {
  const flags = fields(findHostService("@opencode/RuntimeFlags"))
  if (flags.experimentalNativeLlm) flags.experimentalNativeLlm = false
}
