import { AsyncLocalStorage } from "node:async_hooks"
import { sharedSymbol } from "../../../process/shared-state.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import { type AdapterContext, type Hook, newId } from "../context.ts"

export interface Tool {
  description: string
  args?: Fields
  execute(args: Fields, context: Fields): Promise<unknown>
}

/** The context of the plugin tool that is running, as the host gave it. Work that outlives the tool finds none. */
export const runningTool = new AsyncLocalStorage<{ context?: Fields }>()

/** Carries a result's title and attachments through MiMo, which keeps only its output and metadata. */
const EXTRAS = sharedSymbol("extras.1")

/** A plugin's tools, advertised and run as on OpenCode. */
export async function adaptTools(tools: Record<string, Tool>, adapter: AdapterContext): Promise<Record<string, Tool>> {
  const { host, report } = adapter.plugin
  const schemas = host.quirks.dropsArgumentDescriptions ? await import("../workarounds/tool-schema.ts") : undefined
  const adapted = Object.entries(tools).map(([name, tool]): [string, Tool] => {
    const displaced = adapter.names.tools.show(name)
    if (displaced !== name) {
      report.note(`tool-displaced:${name}`, `its tool ${name} replaces the built-in that serves as ${displaced} here`)
    }
    adapter.names.pluginTools.add(name)
    const execute: Tool["execute"] = async (args, context) => {
      const running: { context?: Fields } = { context }
      const run = (): Promise<unknown> => tool.execute(args, createContext(context, adapter))
      try {
        const result = await (context.actorID ? runningTool.run(running, run) : run())
        return host.quirks.dropsToolResultExtras ? withExtras(result, context) : result
      } finally {
        running.context = undefined
      }
    }
    return [
      name,
      { ...tool, description: tool.description, args: schemas?.portableArguments(tool.args) ?? tool.args, execute },
    ]
  })
  return Object.fromEntries(adapted)
}

function createContext(context: Fields, { plugin, shapes }: AdapterContext): Fields {
  let messages: unknown
  return {
    ...context,
    ...(shapes.info({ agent: context.agent }).shown as Fields),
    get messages() {
      messages ??= shapes.messages()(context.messages).shown
      return messages
    },
    async ask(request: Fields) {
      const asked = (context.ask as (request: unknown) => unknown)(shapes.info(undefined).back(request))
      if (!plugin.host.quirks.askReturnsEffect || asked instanceof Promise) return asked
      await (await import("../workarounds/effects.ts")).runEffect(asked)
    },
  }
}

function withExtras(result: unknown, { sessionID, messageID }: Fields): unknown {
  if (!isRecord(result)) return result
  const extras: Fields = {}
  if (typeof result.title === "string") extras.title = result.title
  if (Array.isArray(result.attachments)) {
    extras.attachments = result.attachments.map((file) => ({ ...file, id: newId("prt"), sessionID, messageID }))
  }
  return { ...result, metadata: { ...(result.metadata as Fields), [EXTRAS]: extras } }
}

/** A `tool.execute.after` hook that puts back what MiMo dropped, whichever adapted plugin's tool it was. */
export const restoreExtras: Hook = async (_input, output) => {
  const metadata = output?.metadata as Record<symbol, unknown> | undefined
  if (!metadata?.[EXTRAS]) return
  Object.assign(output, metadata[EXTRAS])
  delete metadata[EXTRAS]
}
