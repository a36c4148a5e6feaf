// Work that runs in the background answers in a message of the host's, long after `tool.execute.after` has seen the call
// return. The hook is given that answer too, as the result which the call would have had in the foreground.

import type { Hooks } from "@opencode-ai/plugin"
import { CLASSIC_TOOLS } from "../tools/names.ts"
import { taskResult } from "../tools/result-texts.ts"
import type { Fields } from "../util/plain.ts"

export interface BackgroundResult {
  /** The id of the shell or subagent. */
  id: string
  tool: string
  args: Fields
  /** In OpenCode 1.x's form. */
  output: string
  /** The host's message around an edited `output`. */
  withOutput(output: string): string
}

const SHELL = /^(<shell id="(?<id>[^"]*)" state="\w+" command="(?<command>.*?)">\n)(?<body>.*)(\n<\/shell>.*)$/s
const SUBAGENTS = [
  // OpenCode 2.x
  /^(<subagent sessionID="(?<id>[^"]*)" state="\w+" description="(?<description>.*?)">\n)(?<body>.*)(\n<\/subagent>.*)$/s,
  // Kilo
  /^(<task id="(?<id>[^"]*)" state="\w+">\n<summary>[^:]*: (?<description>.*?)<\/summary>\n<task_\w+>\n)(?<body>.*)(\n<\/task_\w+>\n<\/task>.*)$/s,
  // MiMo
  /^(<actor-notification>\nBackground sub-session "(?<description>.*?)" \(actor_id: (?<id>[^)]*)\)[^\n]*\n)(?<body>.*)(\n<\/actor-notification>.*)$/s,
  /^((?<description>Workflow) \w+\. run_id: (?<id>\S+)\n)(?<body>.*)()$/s,
]

/** Reads the text of a synthetic message. */
export function parseBackgroundResult(message: string): BackgroundResult | undefined {
  const shell = SHELL.exec(message)
  const match = shell ?? SUBAGENTS.map((pattern) => pattern.exec(message)).find(Boolean)
  if (!match) return undefined
  const { id = "", command, description, body = "" } = match.groups ?? {}
  const around = (text: string): string => match[1] + text + match.at(-1)
  if (shell) return { id, tool: CLASSIC_TOOLS.shell, args: { command }, output: body, withOutput: around }
  // The hook sees the tags of OpenCode 1.x's `task`. The model goes on reading the host's own.
  const [opening, closing] = taskResult(id, "completed", "\0").split("\0") as [string, string]
  const withOutput = (output: string): string => around(output.replace(opening, "").replace(closing, ""))
  return { id, tool: CLASSIC_TOOLS.subagent, args: { description }, output: opening + body + closing, withOutput }
}

/** Calls `tool.execute.after` for the result, and gives the message with its edits. */
export async function editBackgroundResult(
  { id, tool, args, output, withOutput }: BackgroundResult,
  sessionID: string,
  runHook: (input: Parameters<NonNullable<Hooks["tool.execute.after"]>>[0], output: Fields) => Promise<unknown>,
  call?: { callID: string; args: Fields },
): Promise<string> {
  const metadata = { background: true, ...(tool === CLASSIC_TOOLS.subagent && { sessionId: id }) }
  const result = { title: String(args.description ?? args.command ?? ""), output, metadata }
  await runHook({ tool, sessionID, callID: id, args, ...call }, result)
  return withOutput(String(result.output ?? ""))
}
