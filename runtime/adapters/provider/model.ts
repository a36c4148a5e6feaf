import { getMessage } from "../../../profiles/error.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { createToolNames, renamesTools } from "../../tools/names.ts"
import { Catalog } from "./catalog.ts"
import { ADOPTED } from "./forward.ts"
import { readHistory } from "./history.ts"
import { Reply, toStart } from "./reply.ts"
import { rewriteStream } from "./stream.ts"
import { Todos } from "./todos/index.ts"
import type { Call, CallOptions, Model, Part } from "./types.ts"

/** One request to a model. Nothing outlives it, so concurrent calls and sessions cannot meet. */
interface Exchange {
  /** What the provider is asked. */
  options: CallOptions
  reply: Reply
  /** The rest of a to-do list that did not fit in one response. OCP sends it without asking the provider. */
  owed: Call[]
}

export function wrapMethods(model: Model, plugin: PluginContext): Pick<Model, "doStream" | "doGenerate"> {
  const native = plugin.dialect === "native" || (plugin.dialect === "2.x" && plugin.host.pluginApi === "2.x")
  const names = !native && renamesTools(plugin.host) ? createToolNames(plugin.host) : undefined

  function fault(error: unknown): void {
    plugin.report.problem("provider-adoption", `a model call was passed on without translation: ${getMessage(error)}`)
  }

  function open(options: CallOptions): Exchange | undefined {
    try {
      // An adopted model may call another through its own middleware; the outer one has done the work.
      if (ADOPTED in options) return undefined
      const catalog = new Catalog(options.tools, plugin.host, names)
      const todos = new Todos(catalog, options.prompt?.length)
      const reply = new Reply(catalog, todos, fault)
      if (!names) return { options, reply, owed: [] }
      const prompt = readHistory(options.prompt, catalog, todos)
      const asked = { ...options, ...catalog.shown(options.toolChoice), prompt, [ADOPTED]: true }
      return { options: asked, reply, owed: todos.owed(options) }
    } catch (error) {
      fault(error)
      return undefined
    }
  }

  return {
    async doStream(options) {
      const exchange = open(options)
      if (!exchange) return model.doStream(options)
      if (exchange.owed.length) return { stream: toStream(exchange.owed, model) }
      const result = await model.doStream(exchange.options)
      const readable = typeof result?.stream?.getReader === "function"
      return readable ? { ...result, stream: rewriteStream(result.stream, exchange.reply) } : result
    },
    async doGenerate(options) {
      const exchange = open(options)
      if (!exchange) return model.doGenerate(options)
      if (exchange.owed.length) return { content: exchange.owed, warnings: [], ...endOfCalls(model) }
      const result = await model.doGenerate(exchange.options)
      return Array.isArray(result?.content) ? { ...result, content: exchange.reply.whole(result.content) } : result
    },
  }
}

function toStream(calls: Call[], model: Model): ReadableStream<Part> {
  return new ReadableStream({
    start(controller) {
      controller.enqueue({ type: "stream-start", warnings: [] })
      for (const part of calls.flatMap((call) => [toStart(call), call])) controller.enqueue(part)
      controller.enqueue({ type: "finish", ...endOfCalls(model) })
      controller.close()
    },
  })
}

type Ending = Pick<Extract<Part, { type: "finish" }>, "finishReason" | "usage">

/** Hosts read a model's output by the version of the interface that it declares. */
function endOfCalls(model: Model): Ending {
  if ((model.specificationVersion as string) === "v2") {
    return { finishReason: "tool-calls", usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 } } as never
  }
  const inputTokens = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 }
  const outputTokens = { total: 0, text: 0, reasoning: 0 }
  return { finishReason: { unified: "tool-calls", raw: undefined }, usage: { inputTokens, outputTokens } }
}
