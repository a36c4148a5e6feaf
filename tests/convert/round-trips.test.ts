import fc from "fast-check"
import { expect, test } from "vitest"
import { readAgentConfig, toAgentConfig, toClassicAgent, toV2Agent } from "../../runtime/convert/agents.ts"
import { toClassicAuth, toV2Credential } from "../../runtime/convert/credentials.ts"
import { toClassicError, toV2Error } from "../../runtime/convert/errors.ts"
import { toField, toQuestions } from "../../runtime/convert/login-forms.ts"
import { toClassicServer, toV2Server } from "../../runtime/convert/mcp.ts"
import { applyModel, toModelConfig } from "../../runtime/convert/model-config.ts"
import {
  MODALITIES,
  parseModel,
  readModelRef,
  toClassicModel,
  toClassicModelRef,
  toClassicProvider,
  toV2Model,
  toV2ModelRef,
  toV2Provider,
} from "../../runtime/convert/models.ts"
import {
  toClassicPermissionRequest,
  toClassicRule,
  toSetting,
  toV2PermissionRequest,
  toV2Rule,
  toV2Rules,
} from "../../runtime/convert/permissions.ts"
import { fromMcpItem, toClassicResult, toMcpItem, toV2Result } from "../../runtime/convert/results.ts"
import { toClassicSession, toV2Session } from "../../runtime/convert/sessions.ts"
import { defaultModel } from "../../runtime/facades/plugin2/lib/defaults.ts"
import { covers } from "../../runtime/opencode2/names.ts"
import { forAll, modelRef, record, rule, tokens, whole, word, words } from "./support.ts"

const constant = fc.constant

test("a rule and a permission request come back as they were", () => {
  forAll(rule, (given) => void expect(toV2Rule(toClassicRule(given))).toEqual(given))
  const request = record(
    {
      id: word,
      sessionID: word,
      action: fc.constantFrom("shell", "read"),
      resources: fc.array(word),
      save: fc.array(word),
      metadata: words,
    },
    { source: record({ type: constant("tool"), messageID: word, id: word }) },
  )
  forAll(request, (given) => void expect(toV2PermissionRequest(toClassicPermissionRequest(given))).toEqual(given))
  expect(toClassicRule({ action: "shell", resource: "*", effect: "ask" })).toEqual({
    permission: "bash",
    pattern: "*",
    action: "ask",
  })
})

test("rules that have been a classic setting decide every call as before", () => {
  const call = [fc.constantFrom("shell", "subagent", "edit", "read", "mcp_a"), fc.constantFrom("git log", "a.env", "x")]
  forAll(fc.array(rule), ...call, (rules, action, resource) => {
    const decide = (list) =>
      list.findLast((each) => covers(each.action, action) && covers(each.resource, resource))?.effect
    expect(decide(toV2Rules({ permission: toSetting(rules.map(toClassicRule)) }))).toBe(decide(rules))
  })
})

test("a session comes back as it was", () => {
  const time = record({ created: whole, updated: whole }, { archived: whole })
  const session = record(
    { id: word, projectID: word, title: word, cost: whole, tokens, time, location: record({ directory: word }) },
    { parentID: word, agent: word, model: modelRef, metadata: words },
  )
  forAll(session, (given) => void expect(toV2Session(toClassicSession(given, "2.3.0"))).toEqual(given))
})

test("an error keeps its message and status, and an abort stays one", () => {
  const abort = record({ type: constant("aborted"), message: word })
  const other = record({ type: constant("provider"), message: word }, { status: fc.integer({ min: 400, max: 599 }) })
  forAll(abort, (given) => void expect(toV2Error(toClassicError(given))).toEqual(given))
  forAll(other, (given) => {
    expect(toV2Error(toClassicError(given))).toEqual({
      ...given,
      type: given.status ? expect.stringMatching(/^provider\./) : "UnknownError",
    })
  })
})

test("a tool's result comes back as it was", () => {
  const file = record({ type: constant("file"), url: word, mime: word }, { filename: word })
  const result = record({ output: fc.string() }, { metadata: words, attachments: fc.array(file, { minLength: 1 }) })
  forAll(result, (given) => void expect(toClassicResult(toV2Result("read", given))).toEqual(given))
})

test("a reference to a model comes back as it was, from a record and from text", () => {
  forAll(modelRef, (given) => {
    expect(toV2ModelRef(toClassicModelRef(given))).toEqual(given)
    expect(readModelRef(toClassicModelRef(given))).toEqual(given)
    expect(parseModel(`${given.providerID}/a/${given.id}`, given.variant)).toEqual({ ...given, id: `a/${given.id}` })
  })
})

const kinds = fc.subarray(MODALITIES)
const model = record(
  {
    id: word,
    modelID: word,
    providerID: constant("acme"),
    name: word,
    package: constant("aisdk:@ai-sdk/anthropic"),
    settings: words,
    headers: words,
    capabilities: record({ tools: fc.boolean(), temperature: fc.boolean(), input: kinds, output: kinds }),
    variants: fc.uniqueArray(record({ id: word, settings: words }), { selector: ({ id }) => id, maxLength: 3 }),
    time: record({ released: fc.nat(30_000).map((days) => days * 86_400_000) }),
    cost: fc.tuple(record({ input: whole, output: whole, cache: record({ read: whole, write: whole }) })),
    status: constant("active"),
    enabled: constant(true),
    limit: record({ context: whole, output: whole }, { input: whole }),
  },
  { family: word },
)

test("a model and its provider come back as they were", () => {
  forAll(model, words, (given, settings) => {
    const provider = { id: "acme", name: "Acme", activation: "enabled", package: given.package, settings }
    expect(toV2Model(toClassicModel(given, provider))).toEqual(given)
    expect(toV2Provider(toClassicProvider(provider, [given]))).toEqual(provider)
  })
})

test("a model is rebuilt from either classic shape, less its release date", () => {
  forAll(model, (given) => {
    for (const classic of [toModelConfig(given), toClassicModel(given, {})]) {
      const rebuilt = defaultModel("acme", given.id)
      applyModel(rebuilt, classic, "@ai-sdk/openai")
      expect(rebuilt).toEqual({ ...given, time: { released: 0 } })
    }
  })
})

test("an MCP server comes back as it was", () => {
  const oauth = fc.oneof(
    constant(false),
    record({ clientId: word }, { clientSecret: word, scope: word, callbackPort: whole, redirectUri: word }),
  )
  const server = fc.oneof(
    record(
      { type: constant("local"), enabled: fc.boolean(), command: fc.array(word, { minLength: 1 }) },
      { timeout: whole, cwd: word, environment: words },
    ),
    record({ type: constant("remote"), enabled: fc.boolean(), url: word }, { timeout: whole, headers: words, oauth }),
  )
  forAll(server, (given) => void expect(toClassicServer(toV2Server(given))).toStrictEqual(given))
  expect(toV2Server({ url: "u", oauth: { clientId: "c" } }).oauth).toEqual({ client_id: "c" })
})

test("an agent comes back as it was, from the host's list and from a config", () => {
  const settings = record(
    { mode: fc.constantFrom("primary", "subagent", "all"), hidden: fc.boolean() },
    { system: word, description: word, model: modelRef, steps: whole, color: constant("#00ff7f") },
  )
  forAll(word, settings, fc.array(rule), (id, given, permissions) => {
    const agent = { ...given, id, name: id, permissions, request: { settings: {}, headers: {}, body: {} } }
    expect(toV2Agent(toClassicAgent(agent, false))).toEqual(agent)
    expect(readAgentConfig(toAgentConfig(agent))).toStrictEqual(given)
  })
})

test("a login comes back as it was, whether it holds tokens or a key", () => {
  const login = fc.oneof(
    record(
      { type: constant("oauth"), access: word, refresh: word, expires: whole },
      { accountId: word, enterpriseUrl: word },
    ),
    record({ type: constant("api"), key: word, metadata: words }),
  )
  forAll(login, (given) => void expect(toClassicAuth(toV2Credential(given, "oauth"))).toStrictEqual(given))
})

test("the questions of a login come back as they were", () => {
  const when = record({ key: word, op: fc.constantFrom("eq", "neq"), value: word })
  const question = fc.oneof(
    record({ type: constant("text"), key: word, message: word }, { placeholder: word, when }),
    record(
      { type: constant("select"), key: word, message: word, options: fc.array(record({ label: word, value: word })) },
      { when },
    ),
  )
  forAll(fc.array(question), (given) => void expect(toQuestions(given.map(toField))).toEqual(given))
})

test("an item of an MCP result comes back as it was", () => {
  const item = fc.oneof(
    record({ type: constant("text"), text: word }),
    record({ type: constant("image"), mimeType: constant("image/png"), data: word }),
  )
  forAll(item, (given) => void expect(fromMcpItem(given).map(toMcpItem)).toEqual([given]))
})
