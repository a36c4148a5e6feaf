// OpenCode 1.x states some facts in a result that 2.x does not, and that can be had only when the call ends.

import { createReadStream } from "node:fs"
import { readdir, stat } from "node:fs/promises"
import { nameCall, readCall } from "../../../convert/calls/index.ts"
import { findUncounted } from "../../../convert/calls/read.ts"
import type { Ended, Notes } from "../../../convert/calls/view.ts"
import { swallow } from "../../../report/trace.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { readSelection } from "../shapes/sessions.ts"

const NEWLINE = 10

/** Stores them with the call, for hooks, events and histories alike. The first plugin to see a call does it for all. */
export async function noteResults(adapter: AdapterContext): Promise<void> {
  const subagent = adapter.plugin.host.tools?.subagent ?? CLASSIC_TOOLS.subagent
  await adapter.context.tool.hook("execute.after", async (call) => {
    if (call.status !== "completed" || call.result.metadata?.ocp || !adapter.toolNames.isBuiltin(call.tool)) return
    const { result } = call
    const isPartial = call.tool === "read" && result.metadata?.truncated === true
    const gather = call.tool === subagent ? findModel : isPartial && countRest
    if (!gather) return
    const ended = readCall({ ...nameCall(adapter.toolNames, call.sessionID, call.tool, call.input), ...result })
    const ocp = await gather(adapter, ended).catch(swallow("completing a tool's result"))
    if (ocp) call.result = { ...result, metadata: { ...result.metadata, ocp } }
  })
}

async function findModel(adapter: AdapterContext, { metadata }: Ended): Promise<Notes | undefined> {
  const child = text(metadata.sessionID)
  if (!child) return undefined
  const { model } = await readSelection(adapter, child)
  return { model: { modelID: model.id, providerID: model.providerID } }
}

async function countRest(adapter: AdapterContext, call: Ended): Promise<Notes | undefined> {
  const target = findUncounted(call, adapter)
  if (!target) return undefined
  if (target.isFolder) return { total: (await readdir(target.path)).length }
  if (!(await stat(target.path)).isFile()) return undefined
  let [total, last] = [0, NEWLINE]
  for await (const chunk of createReadStream(target.path) as AsyncIterable<Buffer>) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) total++
    last = chunk.at(-1) ?? last
  }
  return { total: last === NEWLINE ? total : total + 1 }
}
