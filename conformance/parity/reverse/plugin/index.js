// A 2.x plugin that uses the whole API, and writes down all that it observes. It takes the tour by itself.

import { writeFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { generate, logIn, readLists, until, useRepository, useRpc, useStorage } from "./calls.js"
import { createTransforms, registerTransforms } from "./editors.js"
import { ERRAND_EVENTS, watchUser } from "./errands.js"
import { registerHooks } from "./hooks.js"
import { attempt, createCaller, nextKey, scenes, see, sightings } from "./recorder.js"
import { playScenes } from "./sessions.js"

const STALL_MS = 45_000

async function follow(ctx, events) {
  const stream = await attempt(
    "call event.subscribe",
    "all",
    () => ctx.event.subscribe(),
    (each) => typeof each[Symbol.asyncIterator],
  )
  for await (const event of stream) events.push(event)
}

/** 2.x rebuilds a list several times as it starts, and asks an MCP server for its status more than once. */
const REPEATED =
  /^(mcp\..*|credential\.updated|(agent|artifact|command|integration|model|plugin|provider|reference|skill|websearch)\.updated)$/

function recordEvent({ type, data, ...envelope }) {
  const sessionID = data.sessionID ?? data.form?.sessionID ?? data.info?.metadata?.sessionID
  const scene = scenes.get(sessionID)
  // These scenes are there to try one item each.
  if (scene === "renamed-call" || (scene === "moved" && type !== "session.moved" && type !== "session.created")) return
  // MiMo's model has to give a command a description, so the text is not the same on every host.
  if (type === "session.tool.input.ended") data = { ...data, text: JSON.parse(data.text) }
  see(`event ${type.replace(/^rpc\..*/, "rpc")}`, REPEATED.test(type) ? "first" : nextKey(type, sessionID), data)
  if (type === "session.created")
    for (const [name, value] of Object.entries(envelope)) see(`event-field ${name}`, nextKey(name, sessionID), value)
}

function listMethods(holder, path = []) {
  return Object.entries(holder).flatMap(([name, member]) => [
    ...(typeof member === "function" ? [[...path, name].join(".")] : []),
    ...(Object(member) === member && name !== "options" ? listMethods(member, [...path, name]) : []),
  ])
}

async function takeTour(ctx, call, events) {
  await readLists(ctx, call)
  await useStorage(call)
  await useRpc(call)
  await generate(call)
  const leaveRepository = await useRepository(ctx, call)
  await playScenes(ctx, call, events)
  await leaveRepository()
  await until(() => events.filter(({ type }) => type === "worktree.updated").length >= 3)
  // Of these scenes only their own events count: on a classic host a fork, for one, replays its messages.
  const [seen, sent] = [sightings.length, events.length]
  await watchUser(ctx, events)
  sightings.length = seen
  const introduces = ({ type, data }) =>
    /^session\.(created|inbox\.enqueued)$/.test(type) && scenes.get(data.sessionID) === "errands"
  events.push(...events.splice(sent).filter((event) => ERRAND_EVENTS.test(event.type) || introduces(event)))
  // Kilo opens the project anew after a login, so this comes last.
  await logIn(ctx, call)
}

/** Ends a tour in which nothing happens any more, so that its record shows how far it came. */
async function untilStalled(events) {
  for (let seen; seen !== sightings.length + events.length; await sleep(STALL_MS, undefined, { ref: false })) {
    seen = sightings.length + events.length
  }
  throw new Error(`It stalled after ${sightings.at(-1).item} ${sightings.at(-1).key}`)
}

let hasStarted = false

export default {
  id: "recorder",
  async setup(ctx) {
    // A session that moves opens a second project, and a login may open this one again.
    if (hasStarted || ctx.location.directory !== ctx.options.directory) return
    hasStarted = true
    const call = createCaller(ctx)
    const events = []
    for (const name of ["app", "location", "options"])
      see(`value ${name}`, "setup", name === "options" ? ctx.options.greeting : ctx[name])
    follow(ctx, events)
    await registerHooks(ctx, ctx.options.hooks)
    await registerTransforms(call, createTransforms(ctx, call, ctx.options))

    async function finish(error) {
      for (const event of events) recordEvent(event)
      const outcome = { sightings, methods: listMethods(ctx), error: error && String(error.stack ?? error) }
      writeFileSync(ctx.options.recordFile, JSON.stringify(outcome))
      await fetch(ctx.options.endURL)
    }
    // The tour begins when the host has finished loading, which tour.ts learns from the host's server.
    fetch(ctx.options.startURL)
      .then(() => Promise.race([takeTour(ctx, call, events), untilStalled(events)]))
      .then(finish, finish)
  },
}
