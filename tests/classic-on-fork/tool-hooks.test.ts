import { describe, expect, test } from "vitest"
import { z } from "zod"
import { kilo, mimo, opencode } from "../../profiles/index.ts"
import { adaptClassic } from "../../runtime/adapters/classic-on-fork/index.ts"
import { operation, project } from "./stand-in.ts"

const BEFORE = "tool.execute.before"
const SPAWN = { description: "d", prompt: "p", subagent_type: "general" }

/** Runs one before hook on MiMo, and gives what it saw and what the host is left with. */
async function runBefore(tool, args, edit = (_output) => {}, { start, problems } = project(mimo)) {
  let seen: unknown
  const hooks = await start({
    async [BEFORE](input, output) {
      seen = structuredClone({ tool: input.tool, args: output.args })
      edit(output)
    },
  })
  const [input, output] = [{ tool, sessionID: "s", callID: "c" }, { args }]
  await hooks[BEFORE](input, output)
  expect(input.tool).toBe(tool)
  return { seen, output, problems }
}

describe("what is wrapped", () => {
  test("nothing on OpenCode", () => {
    const server = async () => ({})
    expect(adaptClassic(server, { host: opencode })).toBe(server)
  })

  test("only the hooks that a plugin has", async () => {
    const hooks = { "experimental.text.complete": async () => {} }
    const onMimo = project(mimo)
    // A project's first plugin follows the subagents for all.
    expect(Object.keys(await onMimo.start(hooks))).toEqual([
      "session.pre",
      "chat.message",
      "chat.headers",
      "config",
      "event",
      ...Object.keys(hooks),
    ])
    expect(Object.keys(await onMimo.start(hooks))).toEqual(["experimental.text.complete"])
    const { start } = project(kilo)
    expect(Object.keys(await start(hooks))).toEqual([
      "experimental.chat.messages.transform",
      "experimental.text.complete",
    ])
    expect(Object.keys(await start(hooks))).toEqual(["experimental.text.complete"])
  })

  test("a hook that the host never calls is named", async () => {
    const { start, problems } = project({ ...mimo, quirks: {} })
    await start({ "experimental.provider.small_model": async () => {} })
    expect(problems).toEqual(["hook-unsupported:experimental.provider.small_model"])
  })

  test("hooks that are methods of a class keep working", async () => {
    class Guard {
      #message = "refused"
      async [BEFORE]() {
        throw new Error(this.#message)
      }
    }
    const hooks = await project(mimo).start(new Guard())
    await expect(hooks[BEFORE]({ tool: "read" }, { args: {} })).rejects.toThrow("refused")
  })
})

describe("tool.execute.before on MiMo", () => {
  test.for([
    ["in place", ({ args }) => Object.assign(args, { filePath: "b" }) && delete args.replaceAll],
    ["by assignment", (output) => Object.assign(output, { args: { filePath: "b", oldString: "x" } })],
  ])("an edit %s lands in the host's own object", async ([, edit]) => {
    const args = { file_path: "a", old_string: "x", replace_all: true }
    const { seen, output } = await runBefore("edit", args, edit)
    expect(seen).toEqual({ tool: "edit", args: { filePath: "/project/a", oldString: "x", replaceAll: true } })
    expect(output.args).toBe(args)
    expect(args).toEqual({ file_path: "b", old_string: "x" })
  })

  test("a guard sees the path that will be read when the model sends both spellings", async () => {
    const { seen } = await runBefore("read", { file_path: ".env", filePath: "harmless" })
    expect(seen.args).toEqual({ filePath: "/project/.env" })
  })

  test("a call that no hook changed is left exactly as it was", async () => {
    const { output } = await runBefore("read", Object.freeze({ filePath: "misspelt" }))
    expect(output.args).toEqual({ filePath: "misspelt" })
  })

  test("the host's own cancel passes", async () => {
    const { output } = await runBefore("read", { file_path: "a" }, (output) => Object.assign(output, { cancel: true }))
    expect(output.cancel).toBe(true)
  })

  test("an edited subagent call keeps its action and tracker item, and gains no key that the host refuses", async () => {
    const edit = ({ args }) => Object.assign(args, { prompt: "edited", run_in_background: true })
    const { seen, output } = await runBefore("actor", operation("spawn", { ...SPAWN, task_id: "T1" }), edit)
    expect(seen).toEqual({ tool: "task", args: { ...SPAWN, background: true } })
    expect(output.args).toEqual(operation("spawn", { ...SPAWN, task_id: "T1", prompt: "edited" }))
  })

  test("an action that starts no subagent is not task", async () => {
    expect((await runBefore("actor", operation("status", { actor_id: "a" }))).seen.tool).toBe("actor")
  })

  test("a guard that was written for the host's keys reads and writes them", async () => {
    const edit = ({ args }) => {
      args.file_path += ".txt"
      delete args.replace_all
    }
    const { seen, output } = await runBefore("edit", { file_path: "a", replace_all: true }, edit)
    expect(seen.args).toEqual({ filePath: "/project/a", replaceAll: true })
    expect(output.args).toEqual({ file_path: "a.txt" })
    const assign = (output) => Object.assign(output, { args: { ...output.args, patch_text: "new" } })
    expect((await runBefore("apply_patch", { patch_text: "old" }, assign)).output.args).toEqual({ patch_text: "new" })
  })

  test.for([
    ["edit", { file_path: "a", old_string: "x" }],
    ["task", operation("create", { summary: "one" })],
  ])("the arguments of %s are plain values", async ([tool, args]) => {
    let getters: unknown
    await runBefore(tool, args, ({ args }) => {
      getters = Object.values(Object.getOwnPropertyDescriptors(args)).filter(({ get }) => get)
    })
    expect(getters).toEqual([])
  })

  test("rebuilt shell arguments keep the description that the host requires", async () => {
    const edit = (output) => Object.assign(output, { args: { command: "b" } })
    const { output } = await runBefore("bash", { command: "a", description: "d" }, edit)
    expect(output.args).toEqual({ command: "b", description: "d" })
  })
})

describe("the tracker", () => {
  const tracker = () => project(mimo, () => [{ id: "T1", summary: "one", status: "blocked" }])

  test.for([
    [operation("create", { summary: "two" }), ["one pending", "two pending"]],
    [operation("start", { id: "T1" }), ["one in_progress"]],
    [operation("abandon", { id: "T1" }), ["one cancelled"]],
    [operation("rename", { id: "T1", summary: "uno" }), ["uno pending"]],
    [operation("done", { id: "T9" }), ["one pending"]],
    [{ operation: "not an object" }, ["one pending"]],
  ])("%j is todowrite with the list that it leads to", async ([args, list]) => {
    const { seen, output } = await runBefore("task", structuredClone(args), undefined, tracker())
    expect(seen.tool).toBe("todowrite")
    expect(seen.args.todos.map(({ content, status }) => `${content} ${status}`)).toEqual(list)
    expect(output.args).toEqual(args)
  })

  test("a read is todoread", async () => {
    expect((await runBefore("task", operation("list"))).seen.tool).toBe("todoread")
  })

  test("a change to the list is reported, and the call stays valid", async () => {
    const edit = (output) => Object.assign(output, { args: { todos: [] } })
    const { output, problems } = await runBefore("task", operation("start", { id: "T1" }), edit, tracker())
    expect(output.args).toEqual(operation("start", { id: "T1" }))
    expect(problems).toEqual(["todos-not-editable"])
  })
})

test("a subagent's answer is shown in OpenCode's tags, and the model keeps the host's", async () => {
  const own = 'actor_id: general-1 (more)\n\n<actor_result status="unknown">\n$& answer\n</actor_result>'
  let seen: unknown
  const hooks = await project(mimo).start({
    async "tool.execute.after"(_input, output) {
      seen = output.output
      output.output += "\nreminder"
    },
  })
  const output = { output: own }
  await hooks["tool.execute.after"]({ tool: "actor", args: operation("run", SPAWN) }, output)
  expect(seen).toBe('<task id="general-1" state="completed">\n<task_result>\n$& answer\n</task_result>\n</task>')
  expect(output.output).toBe(`${own}\nreminder`)
})

describe("plugin tools", () => {
  const tool = (args = {}) => ({ description: "d", args, execute: async () => "" })

  test("one that takes a built-in's name is not translated, for any plugin of the project", async () => {
    const host = project(mimo)
    await host.start({ tool: { task: tool(), edit: tool() } })
    expect(host.problems).toEqual(["tool-displaced:task"])
    expect((await runBefore("task", { category: "c" }, undefined, host)).seen.tool).toBe("task")
    const { output } = await runBefore("edit", { filePath: "a" }, ({ args }) => Object.assign(args, { n: 1 }), host)
    expect(output.args).toEqual({ filePath: "a", n: 1 })
  })

  test("arguments that the host's Zod cannot describe are advertised as OpenCode does", async () => {
    const args = { raw: { type: "string", description: "RAW" }, length: z.string().transform((text) => text.length) }
    const { tool: tools } = await project(mimo).start({ tool: { t: tool(args) } })
    expect(z.toJSONSchema(z.object(tools.t.args))).toMatchObject({
      properties: { raw: args.raw, length: { type: "string" } },
      required: ["raw", "length"],
    })
  })

  test("asking for the task permission asks for the host's subagent tool", async () => {
    const asking = { ...tool(), execute: (_args, { ask }) => ask({ permission: "task" }) }
    const { tool: tools } = await project(mimo).start({ tool: { asking } })
    const ask = ({ permission }) => Promise.reject(new Error(permission))
    await expect(tools.asking.execute({}, { ask })).rejects.toThrow("actor")
  })
})

describe("tool.definition", () => {
  async function define(toolID, edit) {
    const { start, problems } = project(mimo)
    const hooks = await start({ "tool.definition": async (input, output) => edit(output, input.toolID) })
    const output = { description: "own", parameters: z.object({ file_path: z.string() }) }
    await hooks["tool.definition"]({ toolID }, output)
    return { ...output, schema: z.toJSONSchema(output.parameters), problems }
  }
  const jsonSchema = { type: "object", properties: { filePath: { description: "D" } }, required: ["filePath"] }

  test("the tracker keeps the text that explains it", async () => {
    const { description } = await define("task", (output, id) => Object.assign(output, { description: `for ${id}` }))
    expect(description).toBe("for todowrite\n\nown")
  })

  test("a new JSON Schema is advertised under the host's keys", async () => {
    const { schema } = await define("read", (output) => Object.assign(output, { jsonSchema }))
    expect(schema).toMatchObject({ properties: { file_path: { description: "D" } }, required: ["file_path"] })
  })

  test("new parameters for a tool that takes operations are refused aloud", async () => {
    const { schema, problems } = await define("actor", (output) => Object.assign(output, { parameters: jsonSchema }))
    expect(schema.properties).toEqual({ file_path: { type: "string" } })
    expect(problems).toEqual(["parameters-kept:task"])
  })
})

test("a function without bind among the hooks is passed on, and hooks that cannot be adapted are reported", async () => {
  const { start, problems } = project(mimo)
  const $ = Object.setPrototypeOf(() => "ran", null)
  expect((await start({ $, "tool.execute.before"() {} })).$()).toBe("ran")
  expect(problems).toEqual([])
  expect(await start({ tool: { broken: null } })).toEqual({})
  expect(problems).toEqual(["load-failed"])
})

test("a tool that a plugin adds in its config hook is offered", async () => {
  const own = {
    "tool.execute.before"() {},
    config: () => Object.assign(own, { tool: { late: { description: "", args: {}, execute: async () => "ran" } } }),
  }
  const hooks = await project(mimo).start(own)
  await hooks.config({})
  expect(Object.keys(hooks.tool)).toEqual(["late"])
  expect(await hooks.tool.late.execute({}, {})).toBe("ran")
})
