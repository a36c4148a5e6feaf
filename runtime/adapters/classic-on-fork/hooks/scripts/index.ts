// Host: MiMo Code 0.1.15 (quirk `unhookedScriptTool`)
// Behaviour: The calls that an `exec` script makes to built-in tools and to `files` skip the tool hooks.
// To see it without OCP: throw in `tool.execute.before` for `bash`, and have a script call `tools.exec_command`. The
// command runs.

import { readFile } from "node:fs/promises"
import type { CallHook, CallHooks, CallInput } from "../../../../guards/call-hooks.ts"
import { reportPatch } from "../../../../process/self-check.ts"
import { type Fields, fields, isRecord } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { toHostCall } from "./calls.ts"
import { type Gate, openGate } from "./gate.ts"
import { IN_SCRIPT, UNCHECKED, withPrelude } from "./prelude.ts"
import { guardWorkflows } from "./workflows.ts"

/** What the plugins of a project share. */
interface Scripts {
  /** Their tool hooks, in the host's form and order. */
  before: CallHook[]
  after: CallHook[]
  /** By the arguments that have been given the prelude: the model's own, and the gate. */
  guarded: WeakMap<object, { original: Fields; gate: Gate }>
  /** The host's own tools and those of plugins. */
  registered?: string[]
}

/**
 * Runs tool hooks for the calls that a MiMo script makes, which the host does not. The script is given a prelude that
 * passes each call through a gate. Every plugin sees the script as the model wrote it.
 */
export function withScriptCalls({ before, after }: CallHooks, adapter: AdapterContext): CallHooks {
  const { unhookedScriptTool: script, unhookedWorkflowTool: workflow } = adapter.plugin.host.quirks
  if (!script || (!before && !after)) return { before, after }
  const createScripts = (): Scripts => ({ before: [], after: [], guarded: new WeakMap() })
  const scripts = adapter.common("classic.scripts.1", createScripts)
  if (before) scripts.before.push(before)
  if (after) scripts.after.push(after)
  const { report } = adapter.plugin
  const answer = (request: Fields, call: CallInput): Promise<Fields> => runHooks(request, call, scripts, adapter)
  const workflows = workflow ? guardWorkflows({ input: adapter.input, runHooks: answer }, report) : undefined

  const isScript = ({ tool }: CallInput): boolean => tool === script && !adapter.names.pluginTools.has(script)
  function withoutPrelude(args: unknown): unknown {
    const guarded = isRecord(args) ? scripts.guarded.get(args) : undefined
    guarded?.gate.close()
    return guarded?.original ?? args
  }

  return {
    async before(input, output) {
      if (input.tool === workflow) workflows?.before(input)
      if (!isScript(input)) return before?.(input, output)
      output.args = withoutPrelude(output.args)
      await before?.(input, output)
      const original = output.args
      if (!isRecord(original) || typeof original.code !== "string") return undefined
      const gate = openGate((request) => answer(request, input))
      const plan = { gate: gate.path, before: scripts.before.length > 0, after: scripts.after.length > 0 }
      // A new object, because the host stores the one that it passed and shows it to the model.
      const args = { ...original, code: withPrelude(original.code, plan) }
      scripts.guarded.set(args, { original, gate })
      output.args = args
      return undefined
    },
    async after(input, output) {
      if (input.tool === workflow && !adapter.names.pluginTools.has(String(workflow))) workflows?.after(input, output)
      if (!isScript(input)) return after?.(input, output)
      const { gate } = scripts.guarded.get(fields(input.args)) ?? {}
      // A syntax error quotes the prelude, where no colon stands before that text.
      if (gate && !gate.wasUsed && String(output?.output).includes(`: ${UNCHECKED}`)) {
        reportPatch(report, "Bun.file", "the calls of a script cannot be checked, and are refused")
      }
      return after?.({ ...input, args: withoutPrelude(input.args) }, output)
    },
  }
}

/** Answers one request of the prelude: with the arguments to use, or, once it has a result, with the one to return. */
async function runHooks(
  request: Fields,
  script: CallInput,
  scripts: Scripts,
  adapter: AdapterContext,
): Promise<Fields> {
  const call = toHostCall(request, adapter)
  if (!request.file && (await isMcpTool(call.tool, scripts, adapter))) return {}
  const input = { ...script, tool: call.tool, callID: `${script.callID}:${request.id}`, [IN_SCRIPT]: true }
  if (!("result" in request)) {
    const output: Fields = { args: call.args }
    for (const hook of scripts.before) await hook(input, output)
    if (output.cancel) throw new Error(String(output.cancelReason ?? "Tool call cancelled by hook"))
    return { args: call.back(fields(output.args)) }
  }
  // The prelude sends no file's text, because the sandbox runs out of memory when it encodes a large one.
  const isUnsent = request.file === "read" && !("output" in fields(request.result))
  const text = isUnsent ? await readFile(String(call.back(call.args).filePath), "utf8") : ""
  const result: Fields = { title: "", output: text, metadata: {}, ...fields(request.result) }
  const [untouched, { output }] = [JSON.stringify(result), result]
  for (const hook of scripts.after) await hook({ ...input, args: call.args }, result)
  if (result.output !== output) result.metadata = withoutTexts(fields(result.metadata), result.output)
  return JSON.stringify(result) === untouched ? {} : { result }
}

/**
 * A script can show the model a result's metadata, which repeats the output as a preview, a diff or in full. On
 * OpenCode no model sees it, so a hook that removes a secret edits only the output.
 */
function withoutTexts(metadata: Fields, output: unknown): Fields {
  const kept = Object.entries(metadata).filter(
    ([key, value]) => key === "outputPath" || value === null || ["number", "boolean"].includes(typeof value),
  )
  return { ...Object.fromEntries(kept), ...("output" in metadata && { output }) }
}

/** The host runs the hooks itself for a nested call to an MCP tool, which is any tool outside its registry. */
async function isMcpTool(tool: string, scripts: Scripts, { input }: AdapterContext): Promise<boolean> {
  // A name that is missing may be a tool that the host has loaded since.
  if (!scripts.registered?.includes(tool)) scripts.registered = (await input.client.tool.ids()).data
  return scripts.registered !== undefined && !scripts.registered.includes(tool)
}
