import type { ApiError, AssistantMessage } from "@opencode-ai/sdk/v2"
import type { Failure } from "../opencode2/context.ts"

export function toV2Error({ name, data }: NonNullable<AssistantMessage["error"]>): Failure {
  const { message = name, statusCode: status } = (data ?? {}) as Partial<ApiError["data"]>
  return { type: name === "MessageAbortedError" ? "aborted" : name, message, status }
}

export function toClassicError({ type, message, status, response }: Failure): NonNullable<AssistantMessage["error"]> {
  if (type === "aborted") return { name: "MessageAbortedError", data: { message } }
  if (!status) return { name: "UnknownError", data: { message } }
  const isRetryable = status === 429 || status >= 500
  return {
    name: "APIError",
    data: { message, statusCode: status, isRetryable, ...(response && { responseBody: response.body }) },
  }
}

/** A classic host keeps only the text of a failed call. */
export function toToolFailure(message: string): Failure {
  return { type: "tool.execution", message }
}
