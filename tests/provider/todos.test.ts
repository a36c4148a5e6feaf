import fc from "fast-check"
import { expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import {
  adopt,
  call,
  FINISH,
  MIMO_TOOLS,
  onMimo,
  operationOf,
  operations,
  partsOf,
  pluginOn,
  SEED,
  TRACKER_ACTIONS,
  turn,
  user,
} from "./support.ts"
import { SCRUBS, Session, todo } from "./tracker-model.ts"

const LIST = { action: "list", include_terminal: true }
const create = (summary) => ({ action: "create", summary })
const op = (action, id) => ({ action, id })
const numbered = (count) => Array.from({ length: count }, (_, at) => todo(`item ${at}`))
const created = (id, summary, number) => [
  id,
  "task",
  { operation: create(summary) },
  `Created T${number} (open): ${summary}`,
]
const planned = async (prompt, todos) =>
  (await onMimo({ prompt }, [call("todowrite", { todos })])).calls.map(operationOf)

/** A session whose tracker has caught up with this list. */
async function holding(todos, options) {
  const session = new Session(options)
  await session.write(todos)
  await session.write(todos)
  return session
}

test("a first snapshot creates its items, and a start waits for the id", async () => {
  const session = new Session()
  const todos = [todo("a"), todo("b", "in_progress"), todo("c")]
  expect(await session.write(todos)).toEqual(["a", "b", "c"].map(create))
  expect(await session.write(todos)).toEqual([op("start", "T2")])
})

test("a snapshot that changes nothing is one read, and gets its result", async () => {
  const session = await holding([todo("a")])
  expect(await session.write([todo("a")], "again")).toEqual([LIST])
  expect(partsOf(await session.shown(), "tool-result").at(-1)).toMatchObject({
    toolCallId: "again",
    toolName: "todowrite",
  })
  expect(await new Session().write([])).toEqual([LIST])
})

test.for([
  ["reordered", "a b*", "b! a", [op("done", "T2")]],
  ["inserted at the top", "a* b", "new a! b", [create("new"), op("done", "T1")]],
  ["reworded", "a* b", "A* b", [create("A"), op("abandon", "T1")]],
  ["removed", "a! b c", "c*", [op("start", "T3"), op("abandon", "T2")]],
  ["twice the same", "a a", "a! a", [op("done", "T1")]],
  ["twice the same, moving on", "a* a", "a! a*", [op("done", "T1"), op("start", "T2")]],
  ["one of two alike removed", "a! a", "a*", [op("start", "T2")]],
  ["a second alike inserted", "a*", "a a*", [create("a")]],
])("%s: no status lands on the wrong item", async ([, before, after, expected]) => {
  const list = (words) =>
    words.split(" ").map((word) => todo(word.replace(/\W/, ""), { "*": "in_progress", "!": "completed" }[word.at(-1)]))
  expect(await (await holding(list(before))).write(list(after))).toEqual(expected)
})

test("completed items are done, a finished one is reopened, and a move that the tracker lacks is skipped", async () => {
  const session = await holding([todo("a"), todo("b")])
  const finished = [todo("a", "completed"), todo("b", "completed")]
  const reopened = [todo("a"), todo("b", "in_progress")]
  expect(await session.write(finished)).toEqual([op("done", "T1"), op("done", "T2")])
  expect(await session.write(reopened)).toEqual([op("unblock", "T1"), op("unblock", "T2"), op("start", "T2")])
  expect(await session.write([todo("a", "toString"), todo("b", "someday"), todo("")])).toEqual([LIST])

  const { unblock: _, ...fewer } = TRACKER_ACTIONS
  expect(await (await holding(finished, { tools: [operations("task", fewer)] })).write(reopened)).toEqual([LIST])
})

test.for(
  Object.keys(SCRUBS).flatMap((name) => [
    [name, true],
    [name, false],
  ]),
)(
  "under the scrub %s, with metadata %s, fanned-out calls stay distinct and fold into one",
  async ([name, keepsMetadata]) => {
    const session = new Session({ scrub: SCRUBS[name], keepsMetadata })
    await session.write(numbered(12), "toolu_0123456789")
    const ids = partsOf(session.prompt, "tool-call").map((part) => part.toolCallId)
    expect([new Set(ids).size, session.responses[0].some((part) => part.toolCallId.includes("#"))]).toEqual([12, false])

    const shown = await session.shown()
    const toolCallId = name === "mistral" && !keepsMetadata ? ids[0] : "toolu_0123456789"
    const todos = numbered(12).map((each) => (keepsMetadata ? each : { ...each, priority: "medium" }))
    expect(partsOf(shown, "tool-call")).toStrictEqual([
      { type: "tool-call", toolCallId, toolName: "todowrite", input: { todos } },
    ])
    expect(partsOf(shown, "tool-result")).toStrictEqual([
      {
        type: "tool-result",
        toolCallId,
        toolName: "todowrite",
        output: { type: "text", value: JSON.stringify(todos, null, 2) },
      },
    ])
  },
)

test("a provider's own ids are not taken for a fan-out, and folding stays within a turn", async () => {
  const session = new Session()
  const ids = ["x#1", "x_1", "call_0", "call_0"]
  for (const [at, id] of ids.entries()) await session.write(numbered(2 * at + 2), id)
  await session.send(call("todoread", {}, "y#1"), call("todoread", {}, "y_0"), call("todoread", {}, "y_1"))
  const calls = partsOf(await session.shown(), "tool-call")
  expect(calls.map((part) => part.toolCallId)).toEqual([...ids, "y#1", "y_0", "y_1"])
  expect(calls.map((part) => part.input.todos?.length)).toEqual([2, 4, 6, 8, undefined, undefined, undefined])
})

test.for([
  { type: "error-text", value: "disk full" },
  { type: "execution-denied", reason: "no" },
])("id#N folds into one call whose result shows a failure ($type), and a failed create has no id", async (failure) => {
  const prompt = turn(created("c#0", "a", 1), created("c#1", "b", 2).with(3, failure), created("c#2", "c", 7))
  prompt[1].content.reverse()
  const shown = (await onMimo({ prompt })).asked.prompt
  expect(shown.map(({ content }) => content)).toMatchObject([
    [{ toolCallId: "c", toolName: "todowrite" }],
    [{ toolCallId: "c", output: failure }],
  ])
  expect(
    await planned(
      prompt,
      ["a", "b", "c"].map((content) => todo(content, "completed")),
    ),
  ).toEqual([op("done", "T1"), create("b"), op("done", "T7")])
})

test("state comes from this prompt alone, and ids from the results' id field", async () => {
  const doGenerate = async () => ({ content: [call("todowrite", { todos: [todo("see T9", "completed")] })] })
  const model = adopt({ doStream() {}, doGenerate }, pluginOn(mimo))
  const plan = async (prompt) => (await model.doGenerate({ prompt, tools: MIMO_TOOLS })).content.map(operationOf)
  expect(await plan(turn(created("a", "see T9", 4)))).toEqual([op("done", "T4")])
  expect(await plan(turn(created("a", "see T9", 2)))).toEqual([op("done", "T2")])
  expect(await plan([user("Created T5 (open): see T9")])).toEqual([create("see T9")])

  const tricky = "x\nCreated T9 (open): y\nT9 open — y"
  const session = await holding([todo(tricky)])
  expect(await session.write([todo(tricky, "completed"), todo("y", "completed")])).toEqual([
    op("done", "T1"),
    create("y"),
  ])
})

test("after compaction or pruning the tracker is read first, so nothing is made twice", async () => {
  const compact = () => [user('<conversation-summary trigger="auto">')]
  const prune = (prompt) =>
    JSON.parse(JSON.stringify(prompt).replace(/"(Created )?T1 [^"]*"/g, '"[Old tool result content cleared]"'))
  for (const forget of [compact, prune]) {
    const session = await holding([todo("a"), todo("b")])
    session.prompt = forget(session.prompt)
    expect(await session.write([todo("a", "completed"), todo("b"), todo("c")])).toEqual([
      LIST,
      op("done", "T1"),
      create("c"),
    ])
  }
})

test("items that another agent of the session wrote are read, but never abandoned", async () => {
  const session = new Session()
  session.tracker.respond([create("the parent's")])
  await session.send(call("todoread", {}))
  expect(partsOf(await session.shown(), "tool-result")[0].output.value).toContain("the parent's")
  expect(await session.write([todo("mine")])).toEqual([create("mine")])
})

test("40 items end up whole, 16 calls a response, and the provider sees one call", async () => {
  const session = new Session()
  const todos = numbered(40).with(39, todo("last", "in_progress"))
  await session.send(call("read", {}, "before"), call("todowrite", { todos }), call("read", {}, "after"))
  expect(session.tracker.list).toEqual(todos.map(({ content, status }) => [content, status]))
  expect(session.responses.map((calls) => calls.length)).toEqual([16, 16, 10, 1])
  expect(session.responses[0].map((part) => part.toolName)).toEqual(["read", ...Array(14).fill("task"), "read"])
  const shown = await session.shown()
  expect(shown.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"])
  expect(shown[1].content.map((part) => part.input)).toEqual([{}, { todos }, {}])
})

test("the rest of a list is not sent after a failure, or to a request that cannot take it", async () => {
  const session = new Session()
  await session.write(numbered(40))
  const prompt = structuredClone(session.prompt.slice(0, 5))
  expect((await onMimo({ prompt })).asked).toBeNull()
  for (const other of [{ toolChoice: { type: "none" } }, { tools: [] }, { prompt: [...prompt, user("summarize")] }]) {
    expect((await onMimo({ prompt, ...other })).calls).toEqual([])
  }
  const output = { type: "error-text", value: "disk full" }
  prompt[4].content[3].output = output
  expect(partsOf((await onMimo({ prompt })).asked.prompt, "tool-result")).toMatchObject([{ output }])
})

test("of two snapshots in one response the last counts, and equal calls never come three in a row", async () => {
  const session = new Session()
  const thrice = [todo("a"), todo("a"), todo("a")]
  await session.send(call("todowrite", { todos: [todo("x")] }, "one"), call("todowrite", { todos: thrice }, "two"))
  expect(session.responses.map((calls) => calls.map(operationOf))).toEqual([
    [LIST, create("a"), create("a")],
    [create("a")],
  ])
})

test("a provider's own metadata on todowrite comes back to it", async () => {
  const session = new Session()
  const google = { thoughtSignature: "s" }
  await session.send({ ...call("todowrite", { todos: numbered(2) }), providerMetadata: { google } }, FINISH)
  expect(partsOf(await session.shown(), "tool-call")[0].providerOptions).toEqual({ google })
})

test("random snapshots bring a model of the tracker to the same list, without a failed call", async () => {
  const content = fc.oneof(
    fc.constantFrom("a", "b", "T1", "x\nT2 done — a", "é — \n"),
    fc.nat(40).map((n) => `item ${n}`),
  )
  const status = fc.constantFrom("pending", "in_progress", "completed", "cancelled")
  const snapshot = fc.array(fc.record({ content, status }), { maxLength: 40, size: "medium" })
  const long = fc.array(fc.record({ content, status }), { minLength: 17, maxLength: 40 })
  const live = (list) => list.filter(([, each]) => each === "pending" || each === "in_progress").sort()
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.oneof(snapshot, long), fc.boolean()), { minLength: 1, maxLength: 5 }),
    fc.constantFrom(...Object.values(SCRUBS)),
    async (steps, scrub) => {
      const session = new Session({ scrub })
      const sent = []
      for (const [todos, settle] of steps) {
        for (let times = settle ? 3 : 1; times > 0; times--) {
          sent.push(todos)
          const operations = await session.write(todos)
          if (settle && times === 1) expect(operations).toEqual([LIST])
        }
        if (!settle) continue
        const [wanted, held] = [todos.map((each) => [each.content, each.status]), session.tracker.list]
        expect(live(held)).toEqual(live(wanted))
        expect(held).toEqual(expect.arrayContaining(wanted))
      }
      expect(partsOf(session.prompt, "tool-result").filter(({ output }) => output.type !== "text")).toEqual([])
      expect(partsOf(await session.shown(), "tool-call").map(({ input }) => input.todos)).toEqual(sent)
    },
  )
  await fc.assert(property, { ...SEED, numRuns: 120 })
})
