// `command.execute.before` for the commands that the host runs: the user's, its own and those of MCP servers.

import { isDeepStrictEqual } from "node:util"
import { toFileFields } from "../../../convert/history/attachments.ts"
import type { Selection } from "../../../convert/messages.ts"
import { readModelRef } from "../../../convert/models.ts"
import { withoutSubagentLine } from "../../../convert/prompts.ts"
import type { Prompt, SessionHooks } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { findHostService } from "../../../process/host-services.ts"
import { type Fields, list, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { serveAdditions } from "../shapes/additions.ts"
import type { Execution } from "../shapes/senders.ts"
import { interceptService } from "../shapes/services.ts"
import { readSelection, select } from "../shapes/sessions.ts"
import { withParts } from "./prompt.ts"

export interface CommandInput {
  command: string
  sessionID: string
  arguments: string
}

/** What a command's fiber carries, from its start to the prompt that it sends. */
interface Running {
  input: CommandInput
  isSeen?: boolean
  isEmptied?: boolean
}

const RUNNING = { key: "ocp/RunningCommand/1" }
const LOSS = "its command.execute.before hook runs only for the commands that classic plugins add"

/** The host expands a command and sends it as a prompt, whose hook is not told of the command. */
export async function serveCommandHook(adapter: AdapterContext): Promise<void> {
  const Effect = await importEffect()
  await adapter.once(serveAdditions)

  function mark(args: unknown[], next: (args: unknown[]) => unknown): HostEffect {
    const { name: command, invocation } = args[0] as Execution
    const running: Running = { input: { command, sessionID: invocation.sessionID, arguments: invocation.prompt.text } }
    const marked = Effect.provideService(next(args) as HostEffect, RUNNING as never, running as never) as HostEffect
    return Effect.catchCause(marked, (cause) => (running.isEmptied ? Effect.void : Effect.failCause(cause)))
  }

  function beforePromptHooks(args: unknown[], next: (args: unknown[]) => unknown): unknown {
    const [domain, name, event] = args
    const running = domain === "session" && name === "prompt" && (findHostService(RUNNING.key) as Running | undefined)
    if (!running || running.isSeen) return next(args)
    running.isSeen = true
    const edited = Effect.promise(() => editPrompt(adapter, running, event as SessionHooks["prompt"]))
    return Effect.flatMap(edited, () => (running.isEmptied ? Effect.interrupt : (next(args) as HostEffect)))
  }

  await interceptService(adapter, "Command.execute", mark, LOSS)
  await interceptService(adapter, "PluginHooks.trigger", beforePromptHooks, LOSS)
}

async function editPrompt(adapter: AdapterContext, running: Running, event: SessionHooks["prompt"]): Promise<void> {
  const { input } = running
  const prompt = { ...event.prompt, text: withoutSubagentLine(event.prompt.text) }
  const child = event.sessionID === input.sessionID ? undefined : await describeChild(adapter, input, event.sessionID)
  const { parts, isEdited, selection } = await runCommandHooks(adapter, input, prompt, child)
  if (!isEdited) return
  Object.assign(event, withParts(event, parts))
  running.isEmptied = isEmpty(event.prompt)
  await select(adapter, event.sessionID, selection)
}

async function describeChild(adapter: AdapterContext, { command }: CommandInput, sessionID: string): Promise<Subtask> {
  const { description } = (await adapter.context.command.list()).data.find(({ name }) => name === command) ?? {}
  return { ...(await readSelection(adapter, sessionID)), description }
}

type Subtask = Selection & { description?: string }

/** Runs every plugin's hook on an expanded command. `selection` is who the plugins want to run a subtask. */
export async function runCommandHooks(
  { peers }: AdapterContext,
  input: CommandInput,
  prompt: Prompt,
  subtask?: Subtask,
): Promise<{ parts: Fields[]; isEdited: boolean; selection: Partial<Selection> }> {
  const first = subtask
    ? {
        type: "subtask",
        agent: subtask.agent,
        description: subtask.description ?? "",
        command: input.command,
        model: { providerID: subtask.model.providerID, modelID: subtask.model.id },
        prompt: prompt.text,
      }
    : { type: "text", text: prompt.text }
  const offered = [first, ...(prompt.files ?? []).map((file) => ({ type: "file", ...toFileFields(file) }))]
  const output = { parts: structuredClone(offered) }
  for (const peer of peers) await peer.fire("command.execute.before", input, output)

  const parts = list(output.parts)
  const task = subtask && parts.find(({ type }) => type === "subtask")
  const model = isDeepStrictEqual(task?.model, first.model) ? undefined : readModelRef(task?.model)
  return {
    // The child session is that agent's, so its prompt does not ask for it again.
    parts: parts.map((part) => (part === task ? { type: "text", text: part.prompt } : part)),
    isEdited: !isDeepStrictEqual(parts, offered),
    selection: { agent: text(task?.agent), model },
  }
}

/** A plugin that has handled a command itself leaves it nothing to say. */
export function isEmpty(prompt: Prompt): boolean {
  return !withoutSubagentLine(prompt.text) && !prompt.files?.length
}
