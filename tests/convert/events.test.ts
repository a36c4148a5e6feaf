import fc from "fast-check"
import { expect, test } from "vitest"
import { createMessageHandlers } from "../../runtime/convert/events/steps.ts"
import { createEventTranslator } from "../../runtime/convert/events/to-2x.ts"
import { endTurn, PLAIN_HANDLERS } from "../../runtime/convert/events/to-classic.ts"
import { modelRef, names, project, record, tokens, whole, word, words } from "./support.ts"

const sessionID = "ses"
const text = record({ type: fc.constantFrom("text", "reasoning"), text: word })
const call = record({ type: fc.constant("tool"), name: word, input: words, output: word, fails: fc.boolean() })
const step = record({ agent: word, model: modelRef, cost: whole, tokens, content: fc.array(fc.oneof(text, call)) })

/** The events that OpenCode 2.x sends for a turn of these steps. */
function* playTurn(steps) {
  yield ["session.execution.started", { sessionID }]
  for (const [at, { agent, model, cost, tokens, content }] of steps.entries()) {
    const about = { sessionID, assistantMessageID: `msg_${at}` }
    const counts = { text: 0, reasoning: 0 }
    yield [
      "session.step.started",
      { ...about, agent, model: { providerID: model.providerID, id: model.id }, started: 1 },
    ]
    for (const [place, { type, text, name, input, output, fails }] of content.entries()) {
      if (type === "tool") {
        const ofCall = { ...about, id: `call_${place}` }
        yield ["session.tool.input.started", { ...ofCall, name }]
        yield ["session.tool.called", { ...ofCall, input, executed: false }]
        const ended = { ...ofCall, executed: false }
        if (fails) yield ["session.tool.failed", { ...ended, error: { type: "tool.execution", message: output } }]
        else
          yield [
            "session.tool.success",
            { ...ended, content: [{ type: "text", text: output }], metadata: { truncated: false } },
          ]
      } else {
        const ofText = { ...about, ordinal: counts[type]++ }
        yield [`session.${type}.started`, ofText]
        yield [`session.${type}.delta`, { ...ofText, delta: text }]
        yield [`session.${type}.ended`, { ...ofText, text }]
      }
    }
    yield ["session.step.ended", { ...about, finish: "stop", cost, tokens }]
  }
  yield ["session.execution.succeeded", { sessionID }]
}

test("the events of a turn come back as they were, with the notices of progress that 2.x adds", async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 3 }), async (steps) => {
    const handlers = {
      ...PLAIN_HANDLERS,
      ...createMessageHandlers(project, undefined).handlers,
      "session.execution.succeeded": () => endTurn(sessionID),
    }
    const back = []
    const translate = createEventTranslator({ names, emit: (type, data) => back.push([type, data]) })
    const sent = [...playTurn(steps)]
    for (const [type, data] of sent) (await handlers[type](data, 1)).forEach(translate)
    const added = ["session.tool.progress", "session.tool.input.ended", "session.step.streamed"]
    expect(back.filter(([type]) => !added.includes(type))).toEqual(sent)
  })
  await fc.assert(property, { seed: 7 })
})
