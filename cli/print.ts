import { homedir } from "node:os"
import path from "node:path"
import { styleText } from "node:util"
import { isInside } from "../loader/fs/files.ts"
import { getMessage, OcpError } from "../profiles/error.ts"
import { redact } from "../runtime/util/redact.ts"

type Style = Parameters<typeof styleText>[0]

/** What to do about the errors that a file system gives. */
const SYSTEM_HINTS: [RegExp, string][] = [
  [/^(EACCES|EPERM|EROFS)$/, "Make it writable, then run the command again."],
  [/^ENOSPC$/, "Free some space, then run the command again."],
]

/** Colour is for terminals only. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text
}

/** Prints a line. Specs and manifests are other people's text, so credentials and terminal controls are taken out. */
export function say(line = ""): void {
  console.log(clean(line))
}

/** Prints a line on the standard error, which leaves the output fit for a pipe. */
export function sayAside(line: string): void {
  console.error(clean(line))
}

export function sayJson(value: unknown): void {
  console.log(toJson(value))
}

/** Each string is redacted by itself, so the result is always valid. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_key, each) => (typeof each === "string" ? redact(each) : each), 2)
}

/** Prints rows with their columns lined up. */
export function sayTable(table: string[][], indent = "  "): void {
  const rows = table.map((row) => row.map(clean))
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)))
  const pad = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0)
  for (const row of rows) say(indent + row.map(pad).join("  ").trimEnd())
}

export function sayError(error: unknown, subject = ""): void {
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  const known = error instanceof OcpError ? error.hint : SYSTEM_HINTS.find(([codes]) => codes.test(code ?? ""))?.[1]
  const hint = known ?? "Set OCP_DEBUG=1 to see where it happened."
  const label = paint("red", "error:", process.stderr)
  sayAside(`${label} ${subject && `${subject}: `}${getMessage(error)}${code ? ` [${code}]` : ""}\n  ${hint}`)
  if (process.env.OCP_DEBUG)
    sayAside(String(((error as Error).cause as Error | undefined)?.stack ?? (error as Error).stack))
}

/** A path as people write it. */
export function shorten(file: string): string {
  return isInside(homedir(), file) ? path.join("~", path.relative(homedir(), file)) : file
}

function clean(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it keeps line breaks and colours, and drops other controls
  return redact(text).replace(/(?!\n|\x1b\[\d+m)\p{Cc}/gu, " ")
}
