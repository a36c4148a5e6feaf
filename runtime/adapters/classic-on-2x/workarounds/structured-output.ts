// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: A prompt has no `format`. 1.x makes the model call a tool with that schema, and ends the turn there. No hook
// of 2.x adds a tool to one request, demands a call or ends a turn, but its `SessionContext` service prepares each step.
// To see it without OCP: add a tool to `tools` in the `context` hook. The request lacks it.

import { readAdditions } from "../../../convert/additions.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import type { ModelRequest } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { findGlobalService } from "../../../process/host-server.ts"
import { findHostService, interceptMethod } from "../../../process/host-services.ts"
import { asHost } from "../../../process/project-cwd.ts"
import { reportPatch } from "../../../process/self-check.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** What the host makes a step's request of. */
interface Step extends Pick<ModelRequest, "system" | "messages"> {
  tools: { definitions: { name: string }[] }
  toolChoice?: string
}

interface Prepared {
  request: { toolChoice?: Fields }
  executeTool(input: { call: { name: string } }): HostEffect
}

type Provide = (session: { location: object }) => (effect: HostEffect) => HostEffect

const TOOL = "StructuredOutput"
const DESCRIPTION =
  "Gives your final answer, in the structure that was asked for. Call it once, when all other work is done: the turn ends with it."
const DEMAND = `The answer to this prompt has to be structured. Give it by calling the ${TOOL} tool, and never as plain text.`
const RESULT = {
  content: [{ type: "text", text: "Structured output captured successfully." }],
  metadata: { valid: true, title: "Structured Output" },
}

/** Has the steps of a session's project ask for the structure that their prompt names, until the plugin is unloaded. */
export async function serveStructuredOutput(adapter: AdapterContext, sessionID: string): Promise<void> {
  const [Effect, { location }] = await Promise.all([importEffect(), adapter.context.session.get({ sessionID })])
  // Only a fiber that works in the project has the service.
  const provide = findGlobalService("Instance").provide as Provide | undefined
  const find = provide?.({ location })(Effect.sync(() => findHostService("@opencode/SessionContext")))
  const requests = fields(fields(find && (await asHost(() => Effect.runPromise(find)))).request)
  if (typeof requests.primary !== "function") {
    return reportPatch(adapter.plugin.report, "host-service", "its prompts get no structured output")
  }
  const served = adapter.once(createServedSet)
  if (served.has(requests)) return
  served.add(requests)

  function endWithAnswer(prepared: Prepared): Prepared {
    function executeTool(input: Parameters<Prepared["executeTool"]>[0]): HostEffect {
      if (input.call.name !== TOOL) return prepared.executeTool(input)
      // The host takes no further step after a request that allowed no tools. This one has long been sent.
      prepared.request.toolChoice = { type: "none" }
      return Effect.succeed(RESULT)
    }
    return { ...prepared, executeTool }
  }

  const restore = interceptMethod(requests, "primary", (args, next) => {
    const step = withAnswerTool(args[0] as Step)
    return step ? Effect.map(next([step]) as HostEffect<Prepared>, endWithAnswer) : next(args)
  })
  adapter.onClose(restore)
}

function createServedSet(): WeakSet<object> {
  return new WeakSet()
}

function withAnswerTool(step: Step): Step | undefined {
  const prompt = step.messages.findLast(({ role, metadata }) => role === "user" && metadata)
  const format = readAdditions(prompt?.metadata).info?.format
  // Another plugin's copy of this may have come first.
  if (format?.type !== "json_schema" || step.tools.definitions.some(({ name }) => name === TOOL)) return undefined
  const { $schema: _dialect, ...inputSchema } = fields(format.schema)
  const definition = { name: TOOL, description: DESCRIPTION, inputSchema }
  return {
    ...step,
    system: [...step.system, { type: "text", text: DEMAND }],
    tools: { ...step.tools, definitions: [...step.tools.definitions, definition] },
    toolChoice: step.toolChoice ?? "required",
  }
}

/** Gives each answer to a prompt with a schema its `structured`, or the error that it has none. */
export function withStructuredOutput(messages: ClassicMessage[]): ClassicMessage[] {
  const prompts = messages.filter(({ info }) => info.role === "user" && info.format?.type === "json_schema")
  return messages.map((message) => {
    const { info, parts } = message
    if (info.role !== "assistant" || !prompts.some((prompt) => prompt.info.id === info.parentID)) return message
    const call = parts.findLast(
      (part) => part.type === "tool" && part.tool === TOOL && part.state.status === "completed",
    )
    if (call?.type === "tool") return { info: { ...info, structured: call.state.input }, parts }
    if (info.error || info.summary || !info.finish || info.finish === "tool-calls") return message
    const data = { message: "Model did not produce structured output", retries: 0 }
    return { info: { ...info, error: { name: "StructuredOutputError", data } }, parts }
  })
}
