import { keyBy } from "es-toolkit/array"
import { mapValues, pickBy } from "es-toolkit/object"
import { type Fields, fields, isRecord, list, text } from "../../../runtime/util/plain.ts"
import { createNormaliser } from "../normalise.ts"
import { addSighting, matches, type TourRecord } from "../record.ts"
import type { Guide, Sighting } from "./guide.ts"
import { nameIds, SECOND_ENGINE } from "./name-ids.ts"
import type { Note } from "./recorder.ts"
import { WATCHED } from "./setting.ts"

/** Lists of what a host has to offer. They are compared by name, so a host may offer more, and in any order. */
const CATALOGS = [
  "client* app.agents",
  "client* app.skills",
  "client* command.list",
  "client* tool.*",
  "client* formatter.status",
  ...["agent", "command", "skill"].map((kind) => `client/v2 v2.${kind}.list`),
]
/** Each release knows other real providers and models, so only the tour's are compared. */
const MODEL_CATALOGS = [
  "client* provider.list",
  "client* provider.auth",
  "client* config.providers",
  ...["model", "provider", "integration"].map((kind) => `client/v2 v2.${kind}.list`),
]
const TOUR_MODELS = ["mock", "acme", "a", "m", "gpt-5"]

/** The tour's calls change the config and the project later. A tool's result is shown once, and a second time is noted. */
const FIRST_COUNTS = ["hook config", "input *", "hook tool.execute.after*", "tool *"]
const SECOND_ENGINE_EVENTS = /^(session\.next|\w+\.v2)\./

/** Turns what the recorder and the tour saw on one host into a record that can be compared. */
export function createRecord(guide: Guide): TourRecord {
  const notes = guide.readNotes()
  const { project } = fields(notes.find(({ kind }) => kind === "input")?.value)
  guide.label(String(fields(project).id), "<project-id>")
  const normalise = createNormaliser(guide.host, nameIds([notes, guide.sightings], guide.names))
  const record: TourRecord = {}
  for (const [item, key, value] of [
    ...normalise(notes).filter(isCompared).flatMap(readNote),
    ...normalise(guide.sightings),
  ]) {
    if (record[item]?.[key] !== undefined && matches(FIRST_COUNTS, item)) {
      if (item === "hook tool.execute.after") addSighting(record, item, `${key}/again`, value)
      continue
    }
    const isWanted = (name: string): boolean => matches(CATALOGS, item) || TOUR_MODELS.includes(name)
    addSighting(
      record,
      item,
      key,
      matches([...CATALOGS, ...MODEL_CATALOGS], item) ? listByName(value, isWanted) : value,
    )
  }
  return record
}

/** OpenCode 1.x calls no hook for its second engine. A host that does is the safer one. */
function isCompared({ name, value }: Note): boolean {
  return SECOND_ENGINE_EVENTS.test(name) || !JSON.stringify(value).includes(SECOND_ENGINE)
}

function readNote({ kind, name, value }: Note): Sighting[] {
  const given = fields(value)
  if (kind === "hook") return readHook(name, given)
  if (kind !== "event") return Object.entries(given).map(([key, each]) => [`${kind} ${key}`, "value", each])
  // Each host keeps files of its own in the project, and a watcher may merge or miss the changes of a busy moment.
  if (name === "file.watcher.updated" && !String(fields(given.properties).file).endsWith(WATCHED)) return []
  // The plugins that OpenCode itself is made of.
  if (name === "plugin.added") return [[`event ${name}`, "once", Object.keys(fields(given.properties))]]
  return [
    ["hook event", "called", true],
    [`event ${name}`, findSubject(fields(given.properties)), given],
  ]
}

function readHook(hook: string, given: Fields): Sighting[] {
  const [input, output] = [fields(given.input), fields(given.output)]
  if (!given.output) return [[`hook ${hook}`, text(given.code) ?? "called", given]]
  const [message] = list(output.messages).map(({ info }) => fields(info))
  const subject = fields(output.message).id ?? input.partID
  const session = input.sessionID ?? message?.sessionID
  const key = subject
    ? join(subject)
    : join(session, input.callID, input.tool ?? input.toolID, input.agent ?? fields(input.model).id)
  const sides = Object.entries({ input, output }).flatMap(([side, members]) =>
    Object.entries(members).map(([name, each]): Sighting => [`hook ${hook} ${side}.${name}`, key, each]),
  )
  return [[`hook ${hook}`, key, true], ...sides, ...readToolCall(hook, key, input, output)]
}

function readToolCall(hook: string, key: string, { tool }: Fields, output: Fields): Sighting[] {
  if (hook === "tool.execute.before") return [[`tool ${tool} arguments`, key, output.args]]
  if (hook !== "tool.execute.after") return []
  return ["title", "output", "metadata"].map((aspect) => [`tool ${tool} ${aspect}`, key, output[aspect]])
}

/** What an event is about. A session and a tool call pass through states, each of which is a subject of its own. */
function findSubject(properties: Fields): string {
  const { part, info, status, partID, id, requestID, messageID, sessionID } = properties
  // The second engine's events carry this, and many of their ids are named nowhere else.
  if (properties.timestamp) return join(sessionID, properties.callID)
  const thing = fields(part ?? info).id ?? partID ?? id ?? requestID ?? messageID ?? sessionID
  const state = fields(fields(part).state).status ?? fields(status).type
  return join(thing ?? properties.file ?? properties.command ?? properties.text ?? properties.title, state)
}

function join(...parts: unknown[]): string {
  return parts.filter(text).join("/") || "once"
}

/** Turns each list in an answer into an object by name, and keeps the names that are wanted. */
function listByName(answer: unknown, isWanted: (name: string) => boolean): Fields {
  return mapValues(fields(answer), (value, key) => {
    if (!["data", "all", "providers", "connected", "default"].includes(key)) return value
    if (isRecord(value) && (value.data ?? value.default)) return listByName(value, isWanted)
    const byName = Array.isArray(value) ? keyBy(value, (each) => each.id ?? each.name ?? each) : value
    return isRecord(byName) ? pickBy(byName, (_each, name) => isWanted(name)) : value
  })
}
