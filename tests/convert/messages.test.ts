import fc from "fast-check"
import { expect, test } from "vitest"
import { applyRequestMessages, toRequestMessages } from "../../runtime/convert/history/as-2x.ts"
import { readHistory } from "../../runtime/convert/history/as-classic.ts"
import { writeHistory } from "../../runtime/convert/history/from-classic.ts"
import { toClassicMessages, toV2Messages } from "../../runtime/convert/messages.ts"
import { toClassicMedia, toV2Media } from "../../runtime/convert/parts.ts"
import { toPartInputs, toV2Prompt } from "../../runtime/convert/prompts.ts"
import { forAll, modelRef, names, project, record, tokens, whole, word, words } from "./support.ts"

const constant = fc.constant

test("stored messages come back as they were", () => {
  const time = constant({ created: 1 })
  const text = record({ type: fc.constantFrom("text", "reasoning"), text: word })
  const given = { input: words, metadata: words.map((each) => ({ ...each, truncated: false })) }
  const ended = fc.oneof(
    record({
      ...given,
      status: constant("completed"),
      content: fc.tuple(record({ type: constant("text"), text: word })),
    }),
    record({ ...given, status: constant("error"), error: record({ type: constant("tool.execution"), message: word }) }),
  )
  const call = record({
    type: constant("tool"),
    id: word,
    name: word,
    state: ended,
    time: record({ created: constant(1), ran: whole, completed: whole }),
  })
  const file = fc.oneof(
    record({ data: word, mime: word, source: constant({ type: "inline" }) }, { name: word }),
    record({ data: constant(""), mime: word, source: constant({ type: "uri", uri: "file:///a" }) }),
  )
  const message = fc.oneof(
    record({ type: constant("user"), id: word, time, text: word, files: fc.array(file, { maxLength: 2 }) }),
    record({ type: constant("synthetic"), id: word, time, text: word }),
    record(
      {
        type: constant("assistant"),
        id: word,
        time,
        agent: word,
        model: record({ providerID: word, id: word }),
        cost: whole,
        tokens,
        content: fc.array(fc.oneof(text, call), { maxLength: 3 }),
      },
      { finish: word },
    ),
  )
  forAll(fc.array(message, { maxLength: 4 }), modelRef, (stored, model) => {
    expect(toV2Messages(toClassicMessages(project, "ses", stored, { agent: "build", model }), names)).toEqual(stored)
  })
})

test("a file in a request has the shape of 2.x, and comes back as it was", () => {
  const url = fc.constantFrom("data:image/png;base64,AA==", "data:image/gif;base64,AA==", "file:///a.png")
  forAll(record({ url, mime: constant("image/png") }, { filename: word }), (file) => {
    expect(toClassicMedia(toV2Media(file))).toEqual(file)
  })
  const mediaType = "image/png"
  const file = { mime: mediaType, url: "data:image/png;base64,AA==" }
  expect(toV2Media(file).media).toEqual({ mediaType, source: { type: "base64", data: "AA==", mediaType } })
  expect(toClassicMedia({ media: { mediaType, source: { type: "bytes", data: new Uint8Array(1) } } })).toEqual(file)
})

test("the messages of a request come back as they were, by either way round", () => {
  const said = record({ type: constant("text"), text: word })
  const turn = record({
    prompt: said,
    answer: said,
    calls: fc.array(record({ name: word, input: words, output: word })),
  })
  forAll(fc.array(turn, { maxLength: 3 }), modelRef, (turns, model) => {
    const messages = turns.flatMap(({ prompt, answer, calls }, at) => [
      { id: `msg_${at}a`, role: "user", content: [prompt], metadata: {} },
      {
        id: `msg_${at}b`,
        role: "assistant",
        content: [
          answer,
          ...calls.map(({ name, input }, id) => ({
            type: "tool-call",
            id: `${id}`,
            name,
            input,
            providerExecuted: false,
          })),
        ],
      },
      ...calls.map(({ name, output: value }, id) => ({
        role: "tool",
        content: [{ type: "tool-result", id: `${id}`, name, result: { type: "text", value }, providerExecuted: false }],
      })),
    ])
    const history = readHistory(project, { sessionID: "ses", agent: "build", model, messages }, [])
    expect(JSON.parse(JSON.stringify(toRequestMessages(history.messages, names)))).toEqual(messages)
    expect(applyRequestMessages(structuredClone(messages), history.messages, names)).toEqual(history.messages)
    expect(writeHistory(project.toolNames, history, structuredClone(history.messages))).toEqual(messages)
  })
})

test("a prompt comes back as it was", () => {
  const file = record({ uri: fc.constantFrom("file:///a.png", "data:text/plain,a") }, { name: word })
  forAll(record({ text: word, files: fc.array(file), agents: fc.array(record({ name: word })) }), (prompt) => {
    expect(toV2Prompt(toPartInputs(prompt))).toEqual(prompt)
  })
})
