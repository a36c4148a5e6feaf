import { execFile } from "node:child_process"
import { getMessage } from "../../../../profiles/error.ts"
import type { Selection } from "../../../convert/messages.ts"
import { parseModel } from "../../../convert/models.ts"
import { joinTexts } from "../../../convert/prompts.ts"
import type { Command, Prompt } from "../../../opencode2/context.ts"
import { avoidReserved } from "../../../plugin/reserved-names.ts"
import { swallow } from "../../../report/trace.ts"
import { defined, type Fields, fields, flag, records, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { isEmpty, runCommandHooks } from "../hooks/commands.ts"
import { withParts } from "../hooks/prompt.ts"
import { readSelection, select } from "../shapes/sessions.ts"
import { transformLast } from "../workarounds/after-user-config.ts"
import type { Edit } from "./read.ts"

const SNIPPET = /!`([^`]+)`/
const SLOT = /\$(ARGUMENTS|[1-9]\d*)/g
const WORD = /\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+/g

export async function serveCommands(adapter: AdapterContext, { user, after, changed }: Edit): Promise<void> {
  const commands = records(changed.command).flatMap(([own]) => {
    const config = fields(fields(after.command)[own])
    const run: Command["execute"] = (call) => execute(adapter, own, config, call)
    // A name that the TUI takes for its own stays too, because it works everywhere else.
    const names = new Set([own, avoidReserved(adapter.plugin, "commands", own)])
    return [...names].map((name): Command => ({ name, description: text(config.description), execute: run }))
  })
  await adapter.transform("command setting", adapter.context.command, (editor) => {
    for (const command of commands) editor.add(command)
  })
  const contested = commands.filter(({ name }) => name in fields(user.command))
  if (!contested.length) return
  await transformLast(adapter, "command setting", adapter.context.command, (editor) => {
    for (const command of contested) editor.add(command)
  })
}

async function execute(
  adapter: AdapterContext,
  command: string,
  config: Fields,
  call: Parameters<Command["execute"]>[0],
) {
  const { session, agent: agents } = adapter.context
  const { sessionID, delivery } = call
  const expanded = await expand(text(config.template) ?? "", call.prompt.text, adapter.directory)
  const wanted = { agent: text(config.agent), model: parseModel(config.model, text(config.variant)) }
  const agent = wanted.agent ? (await agents.get({ agentID: wanted.agent })).data : undefined
  const parent = (flag(config.subtask) ?? agent?.mode === "subagent") && (await readSelection(adapter, sessionID))
  const child = parent
    ? { agent: agent?.id ?? parent.agent, model: wanted.model ?? agent?.model ?? parent.model }
    : undefined

  const description = text(config.description)
  const input = { command, sessionID, arguments: call.prompt.text }
  const offered = { ...call.prompt, text: expanded }
  const { parts, isEdited, selection } = await runCommandHooks(
    adapter,
    input,
    offered,
    child && { ...child, description },
  )
  const { prompt, metadata } = isEdited
    ? withParts({ prompt: offered }, parts)
    : { prompt: offered, metadata: undefined }
  if (isEmpty(prompt)) return

  const sent = { ...prompt, metadata }
  if (child) return delegate(adapter, sessionID, description ?? command, { ...child, ...defined(selection) }, sent)
  await select(adapter, sessionID, wanted)
  await session.prompt({ ...sent, sessionID, delivery })
}

/** Runs the command in a child session, and hands its answer to the parent. */
async function delegate(
  { context }: AdapterContext,
  parentID: string,
  title: string,
  selection: Selection,
  prompt: Prompt,
) {
  const { id: sessionID } = await context.session.create({ parentID, title, ...selection })
  await context.session.prompt({ ...prompt, sessionID })
  async function answer(): Promise<string> {
    await context.session.wait({ sessionID })
    const last = (await context.session.context({ sessionID })).findLast((item) => item.type === "assistant")
    const said = last?.content.flatMap((item) => (item.type === "text" ? [item] : [])) ?? []
    return last?.error?.message ?? joinTexts(said)
  }
  const report = (result: string) =>
    context.session.synthetic({
      sessionID: parentID,
      description: title,
      text: `<subagent sessionID="${sessionID}">\n${result}\n</subagent>`,
    })
  answer().catch(getMessage).then(report).catch(swallow("handing a subtask's answer to its parent"))
}

/** A shell snippet gets the user's words as parameters, never as code. The highest `$n` takes the words that remain. */
export async function expand(template: string, input: string, cwd: string): Promise<string> {
  const words = (input.match(WORD) ?? []).map((word) => word.replace(/^["']|["']$/g, ""))
  const slots = [...template.matchAll(SLOT)].map(([, slot]) => Number(slot) || 0)
  const last = Math.max(0, ...slots)
  const values = last ? [...words.slice(0, last - 1), words.slice(last - 1).join(" ")] : words
  const fill = (piece: string): string =>
    piece.replace(SLOT, (_match, slot: string) => (slot === "ARGUMENTS" ? input : (values[Number(slot) - 1] ?? "")))
  const shell = (code: string): Promise<string> =>
    new Promise((resolve) => {
      const options = { cwd, env: { ...process.env, ARGUMENTS: input }, maxBuffer: 16 * 2 ** 20 }
      execFile("bash", ["-c", code, "bash", ...values], options, (error, stdout, stderr) =>
        resolve(stdout + stderr || (error?.message ?? "")),
      ).stdin?.end()
    })
  const pieces = await Promise.all(
    template.split(SNIPPET).map((piece, index) => (index % 2 ? shell(piece) : fill(piece))),
  )
  return `${pieces.join("")}${slots.length ? "" : `\n\n${input}`}`.trim()
}
