import { fileURLToPath } from "node:url"
import { fields, text } from "../util/plain.ts"
import { redact } from "../util/redact.ts"

const MAX_FRAMES = 20
const MAX_CAUSES = 3

/** A line of a stack that names a file. A host adds a query to a file that it imports afresh. */
const FRAME = /^\s+at (?:async )?(?:[^/\\]*? \()?((?:file:|[A-Za-z]:)?[/\\].*?)(?:\?[^/\\]*)?:(\d+)(?::(\d+))?\)?$/gm

/** A place in the code. Lines and columns count from 1. Bun names only the file of an import that it cannot resolve. */
export interface Frame {
  file: string
  line?: number
  column?: number
}

/** Where an error came from, innermost first. It holds places alone, because a message or a line of code may quote a secret. */
export function readStack(error: unknown): Frame[] {
  try {
    return listFrames(error, MAX_CAUSES)
      .slice(0, MAX_FRAMES)
      .map((frame) => ({ ...frame, file: redact(toPath(frame.file)) }))
  } catch {
    // A plugin can throw anything, such as an object whose getters throw.
    return []
  }
}

export function formatFrame({ file, line, column }: Frame): string {
  return [file, line, column].filter(Boolean).join(":")
}

function listFrames(error: unknown, causes: number): Frame[] {
  if (!error || causes < 0) return []
  const { stack, message, cause, errors, position, referrer } = fields(error)
  // Bun's syntax and import errors have a `position` or a `referrer` in place of a stack, and several come as one AggregateError.
  const { file = referrer, line, column } = fields(position) as Partial<Frame>
  const parsed = typeof file === "string" && file ? [{ file: file.replace(/\?[^/\\]*$/, ""), line, column }] : []
  const calls = [...(text(stack) ?? "").replace(text(message) ?? "", "").matchAll(FRAME)]
  return [
    ...listFrames(Array.isArray(errors) ? errors[0] : cause, causes - 1),
    ...parsed,
    ...calls.map(([, file = "", line, column]) => ({ file, line: Number(line), column: Number(column) || undefined })),
  ]
}

function toPath(file: string): string {
  return file.startsWith("file:") ? fileURLToPath(file) : file
}
