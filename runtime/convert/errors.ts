import type { ApiError, AssistantMessage } from "@opencode-ai/sdk/v2"
import type { Failure } from "../opencode2/context.ts"

export function toV2Error({ name, data }: NonNullable<AssistantMessage["error"]>): Failure {
  const { message = name, statusCode: status, responseBody } = (data ?? {}) as Partial<ApiError["data"]>
  if (name === "APIError") return toProviderFailure(message, status, responseBody)
  return { type: name === "MessageAbortedError" ? "aborted" : name, message, status }
}

export function toProviderFailure(message: string, status?: number, body?: string): Failure {
  const kinds: Record<number, string> = { 401: "auth", 402: "quota", 403: "auth", 408: "timeout", 429: "rate-limit" }
  const kind = status ? (kinds[status] ?? (status >= 500 ? "internal" : "invalid-request")) : "error"
  return { type: `provider.${kind}`, message, status, ...(body && { response: { body } }) }
}

export function toClassicError({ type, message, status, response }: Failure): NonNullable<AssistantMessage["error"]> {
  if (type === "aborted")
    return {
      name: "MessageAbortedError",
      data: { message: message === "Step interrupted" ? ABORTED.message : message },
    }
  if (!status) return { name: "UnknownError", data: { message } }
  const isRetryable = status === 429 || status >= 500
  return {
    name: "APIError",
    data: { message, statusCode: status, isRetryable, ...(response && { responseBody: response.body }) },
  }
}

/** How 2.x and 1.x end a call that the user has turned down. */
const REFUSALS = new Map([
  ["The user declined this tool call", "The user rejected permission to use this specific tool call."],
  ["The user dismissed this question", "The user dismissed this question"],
])

export function toToolError(message: string): string {
  return REFUSALS.get(message) ?? message
}

/** 2.x takes that for an interruption. On 1.x the step finishes, and the session goes idle without an error. */
export function isRefusal({ type, message }: Failure): boolean {
  return type === "aborted" && REFUSALS.has(message)
}

export const ABORTED: Failure = { type: "aborted", message: "Aborted" }

/** A classic host keeps only the text of a failed call. */
export function toToolFailure(message: string): Failure {
  return { type: "tool.execution", message }
}
