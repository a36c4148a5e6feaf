// Plugins that log in to a provider, or add one. Each provider's service is a stand-in inside the sandbox.
import assert from "node:assert/strict"
import path from "node:path"
import { json } from "node:stream/consumers"
import { mustHold, type Published } from "./support.ts"

/** On OpenCode 2.x, OCP takes the login over from this file. */
function storeLogin({ box, folders }, provider, login) {
  const file = path.join(folders.data, "auth.json")
  const stored = { type: "oauth", access: "stored", refresh: "made-up", expires: Date.now() + 86_400_000, ...login }
  box.write({ [file]: { ...JSON.parse(box.read(file) ?? "{}"), [provider]: stored } })
}

const echo = (host) => host.call("bash", { command: "echo ans$((1+1))wered" })

/** Google's Code Assist, whose model runs one command. What it is sent goes to `~/code-assist`. */
function serveCodeAssist(host, origin, model) {
  const { box } = host
  const limit = { context: 200_000, output: 8_000 }
  host.configure({ provider: { google: { npm: "@ai-sdk/google", models: { [model]: { tool_call: true, limit } } } } })
  storeLogin(host, "google", { refresh: "made-up|my-project|my-project", expires: 1 })
  box.network.route("https://oauth2.googleapis.com/token", () => ({ access_token: "renewed", expires_in: 3600 }))
  box.network.route(`${origin}/v1internal:streamGenerateContent`, async (request, response) => {
    const body = await json(request)
    const answered = JSON.stringify(body.request.contents).includes("functionResponse")
    if (answered) box.write({ "~/code-assist": { authorization: request.headers.authorization, ...body } })
    const { tool: name, args } = echo(host)
    const calls = !answered && JSON.stringify(body.request.tools ?? []).includes(`"${name}"`)
    const parts = [calls ? { functionCall: { name, args } } : { text: "Greetings from Gemini." }]
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 2, totalTokenCount: 12 }
    const reply = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }
    response.setHeader("content-type", "text/event-stream").end(`data: ${JSON.stringify({ response: reply })}\n\n`)
  })
}

async function askCodeAssist({ session, box }) {
  await session.send("Greet me")
  mustHold("the reply", await session.transcript(), "Greetings from Gemini.")
  assert(box.read("~/code-assist"), "the model got no call's result")
  const { authorization, project, request } = JSON.parse(box.read("~/code-assist"))
  assert.deepEqual([authorization, project], ["Bearer renewed", "my-project"])
  mustHold("the call's result", JSON.stringify(request.contents), "ans2wered")
}

export const geminiAuth: Published = {
  spec: "opencode-gemini-auth@1.3.8",
  prepare: (host) => serveCodeAssist(host, "https://cloudcode-pa.googleapis.com", "gemini-2.5-pro"),
  conversations: {
    model: {
      effect: "an expired Google login is renewed, and a turn with a tool call goes through Code Assist",
      model: "google/gemini-2.5-pro",
      talk: askCodeAssist,
    },
  },
}

export const antigravityAuth: Published = {
  spec: "opencode-antigravity-auth@1.6.0",
  prepare: (host) =>
    serveCodeAssist(host, "https://daily-cloudcode-pa.sandbox.googleapis.com", "antigravity-gemini-3-flash"),
  conversations: {
    model: {
      effect:
        "an expired login is renewed, a turn with a tool call goes through Antigravity, and `auth login` offers it",
      model: "google/antigravity-gemini-3-flash",
      async talk(place) {
        await askCodeAssist(place)
        const login = await place.host.login("google")
        await login.waitFor(/api key|failed/i)
        await login.kill()
        mustHold("the menu", login.output, "OAuth with Google (Antigravity)")
      },
    },
  },
}

export const anthropicAuth: Published = {
  spec: "opencode-anthropic-auth@0.0.13",
  prepare(host) {
    host.configure({ provider: { anthropic: host.box.model.config().provider.mock } })
    storeLogin(host, "anthropic", { expires: 1 })
    const tokens = { access_token: "renewed", refresh_token: "next", expires_in: 3600 }
    host.box.network.route("https://console.anthropic.com/v1/oauth/token", () => {
      host.box.write({ "~/renewals": `${host.box.read("~/renewals") ?? ""}+` })
      return tokens
    })
  },
  conversations: {
    model: {
      effect:
        "an expired login is renewed and kept, its prefix leads the system prompt, and its `fetch` rewrites calls",
      model: "anthropic/m",
      async talk({ session, host, box }) {
        const { tool, args } = echo(host)
        const { system, headers, answerTo } = await session.say("Use my subscription", [{ tool: `mcp_${tool}`, args }])
        mustHold("the system prompt", system, /^You are Claude Code/)
        mustHold("the authorization", headers.authorization, "Bearer renewed")
        mustHold("the call whose name it rewrote", answerTo("wered"), "ans2wered")
        const renewals = box.read("~/renewals")
        await session.say("Use it once more")
        assert.equal(box.read("~/renewals"), renewals, "the renewed login was not kept")
      },
    },
  },
}

export const qwenAuth: Published = {
  spec: "opencode-qwencode-auth@1.3.0",
  prepare(host) {
    const { network, model } = host.box
    storeLogin(host, "qwen-code", {})
    network.route("https://portal.qwen.ai/v1", model.answer.bind(model))
  },
  conversations: {
    model: {
      effect: "a model of the provider that it adds answers, with the stored login",
      model: "qwen-code/qwen3-coder-plus",
      async talk({ session, host }) {
        const { body, headers, answerTo } = await session.say("Answer as Qwen", [echo(host)])
        assert.deepEqual([body.model, headers.authorization], ["qwen3-coder-plus", "Bearer stored"])
        mustHold("the model's call", answerTo("wered"), "ans2wered")
      },
    },
  },
}

export const lmstudio: Published = {
  spec: "opencode-lmstudio@0.3.0",
  prepare: ({ box }) =>
    box.network.listen(
      (request, response) =>
        request.method === "GET" ? { data: [{ id: "found", object: "model" }] } : box.model.answer(request, response),
      1234,
    ),
  conversations: {
    model: {
      effect: "a model that it discovers on the local server can be chosen, and answers",
      model: "lmstudio/found",
      async talk({ session, host }) {
        const { body, answerTo } = await session.say("Answer locally", [echo(host)])
        assert.equal(body.model, "found")
        mustHold("the model's call", answerTo("wered"), "ans2wered")
      },
    },
  },
}
