// Small ways in which a fork's answer to a route that it has departs from OpenCode's.

import type { Command, FileContent } from "@opencode-ai/sdk/v2"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { TODO_LIST } from "../../../tools/todo-tool.ts"
import { type Fields, fields, isRecord, list, texts } from "../../../util/plain.ts"
import { type Lens, plain } from "../shapes/lens.ts"

/** OpenCode sends null for what a command leaves out. */
const NO_SETTINGS = { description: null, agent: null, model: null, subtask: null }

/** The statuses of errors to which MiMo gives 500. */
const STATUSES: Record<string, number> = {
  ProviderAuthOauthCallbackFailed: 400,
  ProviderAuthOauthMissing: 400,
  ProviderAuthOauthCodeMissing: 400,
}

export const ANSWERS: [RegExp, Lens][] = [
  // Kilo lists records, and OpenCode their folders.
  [
    /^\/experimental\/worktree$/,
    (answer) => plain(Array.isArray(answer) ? answer.map((each) => (isRecord(each) ? each.directory : each)) : answer),
  ],
  // MiMo calls an image text.
  [
    /^\/file\/content$/,
    (file) => plain(fields(file).encoding === "base64" ? { ...(file as FileContent), type: "binary" } : file),
  ],
]

export const withAllSettings: Lens = (commands) =>
  plain(
    Array.isArray(commands)
      ? commands.map((each: Command) => (each.source === "command" ? { ...NO_SETTINGS, ...each } : each))
      : commands,
  )

/** For an answer that is no success, or has no content. */
export async function mendStatus(response: Response, { method }: Request): Promise<Response> {
  // Given Kilo's content type, the SDK makes `{}` of no content, where OpenCode's answer gives null.
  if (response.status === 204) return new Response(null, { status: 204 })
  if (response.status !== 500 && response.status !== 400) return response
  const error: Fields = fields(await response.clone().json().catch(String))
  if (error.success === false && Array.isArray(error.error)) {
    // MiMo lists what its schema has found. Plugins read `data.message`.
    const message = list(error.error)
      .map(({ message, path }) => `${message}\n  at ${JSON.stringify(path)}`)
      .join("\n")
    const data = { message, kind: method === "GET" ? "Query" : "Payload" }
    return Response.json({ name: "BadRequest", data }, { status: 400 })
  }
  const status = STATUSES[String(error.name)]
  return status ? Response.json(error, { status }) : response
}

/** The schema of the arguments that hooks are shown for a MiMo tool that takes operations. */
export function describeArguments(tool: string, schema: unknown): Fields | undefined {
  if (tool === CLASSIC_TOOLS.todoWrite)
    return { ...fields(schema), properties: { todos: TODO_LIST }, required: ["todos"] }
  const operation = fields(fields(fields(schema).properties).operation)
  const start = list(operation.anyOf ?? operation.oneOf).find(({ properties }) => fields(properties).subagent_type)
  if (!start) return undefined
  const { action: _action, ...properties } = fields(start.properties)
  const background = { type: "boolean", description: "Whether the subagent runs in the background" }
  const required = texts(start.required)?.filter((key) => key !== "action")
  return { ...fields(schema), properties: { ...properties, background }, required }
}
