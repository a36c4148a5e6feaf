import type { Fields } from "../../../util/plain.ts"
import { toArgs } from "./align.ts"

/** Adds the `description` that a shell call lacks. JSON text keeps the bytes it had. */
export function withDescription<T>(input: T): T {
  const args = toArgs(input)
  if (typeof args?.command !== "string" || args.description !== undefined) return input
  const description = describe(args.command)
  if (typeof input !== "string") return { ...args, description } as T
  const end = input.lastIndexOf("}")
  return `${input.slice(0, end)},"description":${JSON.stringify(description)}${input.slice(end)}` as T
}

/** Takes out a description that `withDescription` put in. */
export function withoutDescription(args: Fields): Fields {
  const { description, ...rest } = args
  return typeof args.command === "string" && description === describe(args.command) ? rest : args
}

/** The start of the command's first line. The `u` flag counts code points, so a cut never splits a surrogate pair. */
function describe(command: string): string {
  const whole = command.trim()
  const start = /^.{0,60}/u.exec(whole)?.[0] ?? ""
  return `Run: ${start}${start === whole ? "" : "…"}`
}
