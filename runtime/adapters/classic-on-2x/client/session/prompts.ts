// The calls that add to a conversation.

import type { Part, UserMessage } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../../profiles/error.ts"
import type { Additions } from "../../../../convert/additions.ts"
import { type ClassicMessage, createUserInfo, type Selection } from "../../../../convert/messages.ts"
import { parseModel, readModelRef, toClassicModelRef } from "../../../../convert/models.ts"
import { partIDs } from "../../../../convert/parts.ts"
import { joinTexts, listSpoken, toPromptAttachments, toPromptText } from "../../../../convert/prompts.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { swallow } from "../../../../report/trace.ts"
import { defined, type Fields, fields, list, text } from "../../../../util/plain.ts"
import { toWithholdingRules } from "../../config/rules.ts"
import type { AdapterContext } from "../../context.ts"
import { announce } from "../../events/announce.ts"
import { serveAdditions } from "../../shapes/additions.ts"
import { serveStructuredOutput } from "../../workarounds/structured-output.ts"
import type { Routes } from "../routes.ts"
import { failPrompt, refuseBusy, requireList } from "./checks.ts"
import { callSession, deliverWaiting, listActive, readStored } from "./host.ts"
import { createAsides, readMessages } from "./messages.ts"
import { borrowSession, resolveSelection } from "./selection.ts"
import { createAwaitedSet } from "./sessions.ts"

const MAX_ASIDES = 64

export const PROMPTS: Routes = {
  async "POST /session/{id}/message"(adapter, { id, body }) {
    requireList(body, "parts")
    if (body.noReply) return addWithoutReply(adapter, id, body)
    await (await startPrompt(adapter, id, body)).ended
    return readReply(adapter, id)
  },

  async "POST /session/{id}/prompt_async"(adapter, { id: sessionID, body }) {
    requireList(body, "parts")
    await adapter.context.session.get({ sessionID })
    const admitted = (body.noReply ? addWithoutReply : startPrompt)(adapter, sessionID, body).catch(
      (error: unknown) => {
        if (!fields(error).isAnnounced) failPrompt(adapter, sessionID, getMessage(error))
      },
    )
    // The caller's next call should find the prompt. But the host admits none until every plugin has started.
    if (Object.keys(adapter.hooks).length) await admitted
  },

  async "POST /session/{id}/command"(adapter, { id, body }) {
    readBody({ body }, { arguments: "string", command: "string" })
    await runCommand(adapter, id, body)
    return readReply(adapter, id)
  },

  async "POST /session/{id}/init"(adapter, { id, body }) {
    readBody({ body }, { modelID: "string", providerID: "string", messageID: "string" })
    await runCommand(adapter, id, { command: "init", model: `${body.providerID}/${body.modelID}` })
    return true
  },

  async "POST /session/{id}/shell"(adapter, { id, body }) {
    readBody({ body }, { agent: "string", command: "string" })
    await resolveSelection(adapter, id, { agent: text(body.agent) })
    if ((await listActive(adapter)).includes(id)) throw refuseBusy(id)
    await callSession(adapter, "POST", [id, "shell"], { body: { command: body.command } })
    return (await readMessages(adapter, id, 1)).findLast(({ info }) => info.role === "assistant")
  },

  /** It does not wait for a session that is at work, since the caller may be one of that session's own tools. */
  async "POST /session/{id}/summarize"(adapter, { id: sessionID, body }) {
    readBody({ body }, { providerID: "string", modelID: "string" })
    const compact = (): Promise<unknown> => adapter.context.session.compact({ sessionID })
    // The rest of a turn that is under way would be left with the summary's model.
    if ((await listActive(adapter)).includes(sessionID)) await compact()
    else {
      // The host would answer what waits, after the summary.
      await deliverWaiting(adapter, sessionID)
      await (await startTurn(adapter, sessionID, { model: readModelRef(body) }, compact)).ended
    }
    return true
  },
}

/** Has this agent and model answer what `start` gives the session. */
async function startTurn(
  adapter: AdapterContext,
  sessionID: string,
  selection: Partial<Selection>,
  start: () => Promise<unknown>,
): Promise<{ ended: Promise<void> }> {
  const giveBack = await borrowSession(adapter, sessionID, selection)
  try {
    await start()
  } catch (error) {
    await giveBack()
    throw error
  }
  const awaited = adapter.once(createAwaitedSet).add(sessionID)
  async function wait(): Promise<void> {
    await adapter.context.session.wait({ sessionID }).catch(swallow("waiting for a turn"))
    awaited.delete(sessionID)
    await giveBack()
  }
  return { ended: wait() }
}

async function startPrompt(
  adapter: AdapterContext,
  sessionID: string,
  body: Fields,
): Promise<{ ended: Promise<void> }> {
  const selection = await readPromptSelection(adapter, sessionID, body)
  const isStructured = fields(body.format).type === "json_schema"
  if (isStructured) await serveStructuredOutput(adapter, sessionID)
  await showAside(adapter, list(body.parts))
  const { ended } = await startTurn(adapter, sessionID, selection, () => admit(adapter, sessionID, body))
  if (!isStructured) return { ended }
  async function announceAnswer(): Promise<void> {
    const { info } = await readReply(adapter, sessionID)
    announce(adapter, { type: "message.updated", properties: { sessionID, info } })
  }
  return { ended: ended.then(announceAnswer).catch(swallow("announcing a structured answer")) }
}

/** Such a prompt switches nothing, since no step is its own. It only records its agent and model. */
async function addWithoutReply(
  adapter: AdapterContext,
  sessionID: string,
  body: Fields,
): Promise<ClassicMessage | undefined> {
  const selection = await readPromptSelection(adapter, sessionID, body)
  const parts = list(body.parts)
  await showAside(adapter, parts)
  if (!listSpoken(parts).length && !toPromptAttachments(parts).files?.length) {
    return keepAside(
      adapter,
      createUserInfo(sessionID, text(body.messageID) ?? createMessageID(), Date.now(), selection),
      parts,
    )
  }
  const id = await admit(adapter, sessionID, body, {
    agent: selection.agent,
    model: toClassicModelRef(selection.model),
  })
  await deliverWaiting(adapter, sessionID)
  return (await readMessages(adapter, sessionID, 1)).find(({ info }) => info.id === id)
}

function readPromptSelection(adapter: AdapterContext, sessionID: string, body: Fields): Promise<Selection> {
  const wanted = { agent: text(body.agent), model: readModelRef(body.model) }
  return resolveSelection(adapter, sessionID, wanted, text(body.variant))
}

/** Puts a prompt into the session's inbox, and gives its id. */
async function admit(
  adapter: AdapterContext,
  sessionID: string,
  body: Fields,
  more?: Additions["info"],
): Promise<string> {
  const parts = list(body.parts)
  const { text: words, additions } = toPromptText(parts)
  const [system, id] = [text(body.system), text(body.messageID)]
  if (system || additions.before?.length || additions.after?.length) await adapter.once(serveAdditions)
  if (Object.keys(fields(body.tools)).length) await withhold(adapter, sessionID, fields(body.tools))
  const format = fields(body.format).type === "json_schema" ? { retryCount: 2, ...fields(body.format) } : body.format
  const info = defined({ ...more, tools: body.tools, format }) as Additions["info"]
  const ocp: Additions = defined({ ...additions, system, info, unnamed: !id })
  const prompt = { sessionID, id, text: words, ...toPromptAttachments(parts), metadata: { ocp } }
  return (await adapter.context.session.prompt({ ...prompt, resume: !body.noReply })).id
}

/** An ignored part is for the user's eyes only, and the host has no such message. */
async function showAside({ toast }: AdapterContext, parts: Fields[]): Promise<void> {
  const aside = parts.flatMap(({ ignored, text: words }) => (ignored && text(words) ? [{ text: String(words) }] : []))
  if (aside.length) await toast({ message: joinTexts(aside), variant: "info", duration: 10_000 })
}

function keepAside(adapter: AdapterContext, info: UserMessage, given: Fields[]): ClassicMessage {
  const { sessionID } = info
  const parts = given.map((part, at) => ({ ...partIDs(info, String(part.type), at), ...part }) as Part)
  const asides = adapter.once(createAsides)
  asides.set(sessionID, [...(asides.get(sessionID) ?? []).slice(-MAX_ASIDES), { info, parts }])
  announce(adapter, { type: "message.updated", properties: { sessionID, info } })
  for (const part of parts)
    announce(adapter, { type: "message.part.updated", properties: { sessionID, part, time: Date.now() } })
  return { info, parts }
}

/** As the hosts make them, so that it sorts among theirs by its time. */
function createMessageID(): string {
  const time = BigInt.asUintN(48, BigInt(Date.now()) << 12n)
    .toString(16)
    .padStart(12, "0")
  return `msg_${time}${crypto.randomUUID().replaceAll("-", "").slice(-14)}`
}

/** As on a classic host, a prompt's `tools` take the place of the session's rules. */
async function withhold({ context, plugin }: AdapterContext, sessionID: string, tools: Fields): Promise<void> {
  const permissions = toWithholdingRules(plugin, tools, await context.tool.list())
  await context.session.update({ sessionID, permissions })
}

async function runCommand(adapter: AdapterContext, sessionID: string, body: Fields): Promise<void> {
  const { session, command, skill } = adapter.context
  const wanted = { agent: text(body.agent), model: parseModel(body.model) }
  const selection = await resolveSelection(adapter, sessionID, wanted, text(body.variant))
  const [name, names] = [String(body.command), (await command.list()).data.map((each) => each.name)]
  // On 1.x each skill is a command too.
  const skills = names.includes(name) ? [] : (await skill.list()).data.map(({ id }) => id)
  const known = [...names, ...skills]
  if (!known.includes(name)) {
    throw failPrompt(adapter, sessionID, `Command not found: "${name}". Available commands: ${known.join(", ")}`)
  }
  const given = { sessionID, text: text(body.arguments) ?? "", files: toPromptAttachments(list(body.parts)).files }
  const start = (): Promise<unknown> =>
    skills.length ? session.prompt({ ...given, skills: [{ id: name }] }) : session.command({ ...given, name })
  await (await startTurn(adapter, sessionID, selection, start)).ended
}

/** The last answer. A turn that failed before its first step has none, and a classic server fails the call. */
async function readReply(adapter: AdapterContext, sessionID: string): Promise<ClassicMessage> {
  const turn = (await readStored(adapter, sessionID, () => true)).filter(({ type }) =>
    /^(user|assistant|idle)$/.test(type),
  )
  const [last, end] = turn.slice(-2)
  if (last?.type === "user" && end?.type === "idle" && end.error) throw new Error(end.error.message)
  const messages = await readMessages(adapter, sessionID, 1)
  const reply = messages.findLast(({ info }) => info.role === "assistant") ?? messages.at(-1)
  if (!reply) throw new Error("The session ended without a reply")
  return reply
}
