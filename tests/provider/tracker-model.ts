import { call, FINISH, MIMO_TOOLS, onMimo, operationOf, user } from "./support.ts"

const AFTER = { start: "in_progress", block: "blocked", unblock: "open", done: "done", abandon: "abandoned" }
const UPSTREAM = {
  open: "pending",
  blocked: "pending",
  in_progress: "in_progress",
  done: "completed",
  abandoned: "cancelled",
}
const finished = (item) => item.status === "done" || item.status === "abandoned"
const failure = (value) => ({ type: "error-text", value })

/** MiMo's tracker and its rules for one response. tool-names.e2e.test.ts holds it to the real one. */
export class TrackerModel {
  items = []

  /** The result of each of one response's operations. */
  respond(operations) {
    let cancelled = operations.length > 16 ? "tool-call flooding was detected" : undefined
    return operations.map((operation, index) => {
      if (index && cancelled) return failure(`Tool call cancelled because ${cancelled}.`)
      const output = this.#run(operation)
      if (output.type) cancelled ??= "an earlier tool call in this response failed"
      return output.type ? output : { type: "text", value: output }
    })
  }

  /** As `[text, status]`, in OpenCode's names. */
  get list() {
    return this.items.map(({ summary, status }) => [summary, UPSTREAM[status]])
  }

  #run({ action, id, summary, include_terminal }) {
    if (action === "list") {
      const shown = this.items.filter((item) => include_terminal || !finished(item))
      return shown.map((item) => `${item.id} ${item.status} — ${item.summary}`).join("\n") || "No tasks."
    }
    if (action === "create") {
      if (!summary) return failure("Invalid arguments for the task tool")
      this.items.push({ id: `T${this.items.length + 1}`, summary, status: "open" })
      return `Created T${this.items.length} (open): ${summary}`
    }
    const item = this.items.find((each) => each.id === id)
    if (!item) return failure(`Task ${id} not found.`)
    if (action !== "start" || !finished(item)) item.status = AFTER[action]
    return `${action} → ${item.status}`
  }
}

export const SCRUBS = {
  none: (id) => id,
  claude: (id) => id.replace(/[^\w-]/g, "_"),
  mistral: (id) =>
    id
      .replace(/[^a-z\d]/gi, "")
      .slice(0, 9)
      .padEnd(9, "0"),
}

export const todo = (content, status = "pending") => ({ content, status, priority: "high" })

/** A session on the model of MiMo. Each request meets a newly adopted model, as after a restart. */
export class Session {
  tracker = new TrackerModel()
  prompt = [user("work")]
  /** The calls of each response, as the host got them. */
  responses = []

  constructor({ scrub = SCRUBS.none, keepsMetadata = true, tools = MIMO_TOOLS } = {}) {
    Object.assign(this, { scrub, keepsMetadata, tools })
  }

  /** Sends a snapshot, and returns the operations that it became. */
  write(todos, id = "call_0") {
    return this.send(call("todowrite", { todos }, id))
  }

  async send(...parts) {
    const first = this.responses.length
    let { calls } = await onMimo({ prompt: this.prompt, tools: this.tools }, [...parts, FINISH])
    while (calls.length) {
      this.#carryOut(calls)
      calls = (await onMimo({ prompt: this.prompt, tools: this.tools }, [FINISH])).calls
    }
    return this.responses.slice(first).flat().map(operationOf).filter(Boolean)
  }

  /** The prompt as the provider is shown it. */
  async shown() {
    return (await onMimo({ prompt: [...this.prompt, user("and now?")], tools: this.tools })).asked.prompt
  }

  #carryOut(calls) {
    this.responses.push(calls)
    const outputs = this.tracker.respond(calls.map((each) => operationOf(each) ?? { action: "list" }))
    const stored = calls.map(({ toolCallId, toolName, providerMetadata }) => ({
      toolCallId: this.scrub(toolCallId),
      toolName,
      ...(this.keepsMetadata && providerMetadata && { providerOptions: providerMetadata }),
    }))
    this.prompt = [
      ...this.prompt,
      {
        role: "assistant",
        content: stored.map((part, at) => ({ ...part, type: "tool-call", input: JSON.parse(calls[at].input) })),
      },
      { role: "tool", content: stored.map((part, at) => ({ ...part, type: "tool-result", output: outputs[at] })) },
    ]
  }
}
