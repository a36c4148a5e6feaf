// Host: MiMo Code 0.1.15 (quirk `subagentsShareSession`)
// Behaviour: A subagent is an actor inside its parent's session, where OpenCode 1.x gives it a child session. No session
// has the cost, tokens, agent and model that OpenCode keeps there.
// To see it without OCP: log events while the model calls `actor`. None is `session.created`, and the subagent's messages
// have the parent's `sessionID`.

import path from "node:path"
import type { Session } from "@opencode-ai/sdk/v2"
import type { Query } from "../../../plugin/database.ts"
import type { Reporter } from "../../../report/reporter.ts"
import { defined, type Fields, fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { isSubagent, parseChildID, toChildID, toHostID } from "./ids.ts"

interface ActorRow {
  actorID: string
  agent: string
  description: string
  created: number
  updated: number
  slug: string
  version: string
  projectID: string
  directory: string
  permission: string | null
}

type UsageRow = Record<"cost" | "input" | "output" | "reasoning" | "read" | "write", number>

const ACTORS = `SELECT actor_id actorID, agent, description, a.time_created created, a.time_updated updated,
    slug, version, project_id projectID, directory, permission
  FROM actor_registry a JOIN session s ON s.id = session_id WHERE session_id = ? AND mode = 'subagent'`
const OWN_MESSAGES = "FROM message WHERE session_id = ?1 AND agent_id IN (?2, ?3)"
/** The messages that a fork has copied are older than it, and were paid for in the original. */
const USAGE = `SELECT total(data ->> 'cost') cost, total(data ->> '$.tokens.input') input,
    total(data ->> '$.tokens.output') output, total(data ->> '$.tokens.reasoning') reasoning,
    total(data ->> '$.tokens.cache.read') read, total(data ->> '$.tokens.cache.write') write ${OWN_MESSAGES}
  AND data ->> '$.time.created' >= (SELECT time_created FROM session WHERE id = ?1)`
const LAST_PROMPT = `SELECT data ->> 'agent' agent, data -> 'model' model ${OWN_MESSAGES}
  AND data ->> 'role' = 'user' ORDER BY id DESC LIMIT 1`
const LAST_CALL = `SELECT data -> '$.state.input' input FROM part WHERE message_id IN (SELECT id ${OWN_MESSAGES})
  AND data ->> 'tool' = ?4 AND data ->> '$.state.status' = 'completed' ORDER BY id DESC LIMIT 1`
const CALL = "SELECT data -> '$.state.input' input FROM part WHERE message_id = ? AND data ->> 'callID' = ?"
const RUNNING_CALLER = `SELECT actor_id actorID FROM actor_registry a
  JOIN message m ON m.session_id = a.session_id AND agent_id = actor_id JOIN part p ON message_id = m.id
  WHERE a.session_id = ? AND status = 'running' AND p.data ->> 'callID' = ? AND p.data ->> '$.state.time.end' IS NULL`

/** A subagent cannot start another. */
const NO_SUBAGENTS = { permission: "actor", pattern: "*", action: "deny" }

/** The sessions that OpenCode 1.x would have, worked out from what MiMo has stored. */
export class Sessions {
  readonly #query: Query
  /** By message id. */
  readonly #authors = new Recent<string, string>(4096)
  /** By session id. A deletion is announced when the messages are gone. */
  readonly #usages = new Recent<string, Partial<Session>>(1024)
  readonly #worktree: string
  readonly #report: Reporter
  #isReadable?: boolean

  constructor(query: Query, worktree: string, report: Reporter) {
    this.#report = report
    this.#query = query
    this.#worktree = worktree
  }

  /** The session that a plugin is shown for an actor. Without the database no child can be described, so none is shown. */
  findOwner(sessionID: string, actorID: unknown): string {
    if (!isSubagent(sessionID, actorID)) return sessionID
    this.#isReadable ||= this.#query(ACTORS, sessionID) !== undefined
    if (this.#isReadable) return toChildID({ sessionID: toHostID(sessionID), actorID })
    this.#report.problem("events-failed:subagents", "the host's database cannot be read, so it sees no child sessions")
    return sessionID
  }

  /** The same for a message, which is remembered, since its removal is announced when it is gone. */
  noteMessage({ id, sessionID, agentID = "main" }: Fields): string {
    this.#authors.set(String(id), String(agentID))
    return this.findOwner(String(sessionID), agentID)
  }

  findMessageOwner(sessionID: string, id: string): string {
    const known = this.#authors.get(id)
    if (known) return this.findOwner(sessionID, known)
    const [row] = this.#query<Fields>("SELECT agent_id agentID FROM message WHERE id = ?", id) ?? []
    return row ? this.noteMessage({ id, sessionID, ...row }) : sessionID
  }

  /** For a tool call that has not ended. */
  findCallOwner(sessionID: string, callID: string): string {
    return this.findOwner(sessionID, this.#query<Fields>(RUNNING_CALLER, sessionID, callID)?.[0]?.actorID)
  }

  getChild(id: string): Session | undefined {
    const { sessionID, actorID = "" } = parseChildID(id) ?? {}
    const [row] = (sessionID && this.#query<ActorRow>(`${ACTORS} AND actor_id = ?`, sessionID, actorID)) || []
    return row && this.#toChild(toHostID(id), row)
  }

  listChildren(parentID: string): Session[] {
    const rows = this.#query<ActorRow>(`${ACTORS} ORDER BY created`, parentID) ?? []
    return rows.map((row) => this.#toChild(parentID, row))
  }

  /** The members that one of the host's sessions lacks. */
  findMissing({ id, directory, tokens }: Fields): Partial<Session> {
    if (typeof id !== "string" || typeof directory !== "string" || tokens) return {}
    const usage = this.#readUsage(id)
    if (usage.agent) this.#usages.set(id, usage)
    const place = path.relative(this.#worktree, directory).replaceAll("\\", "/")
    return { ...(this.#usages.get(id) ?? usage), ...(!place.startsWith("..") && { path: place }) }
  }

  /** Whether the message that is being written in a session is a summary. */
  isCompacting(id: string): boolean {
    const sql = `SELECT data ->> 'agent' agent ${OWN_MESSAGES} AND data ->> 'role' = 'assistant' ORDER BY id DESC LIMIT 1`
    return this.#query<Fields>(sql, ...toOwnerValues(id))?.[0]?.agent === "compaction"
  }

  /** When a message was last written. */
  readLastChange(messageID: string): unknown {
    return this.#query<Fields>("SELECT time_updated time FROM message WHERE id = ?", messageID)?.[0]?.time
  }

  /** The `system` with which a prompt is stored. */
  readSystem(messageID: string): unknown {
    return this.#query<Fields>("SELECT data ->> 'system' system FROM message WHERE id = ?", messageID)?.[0]?.system
  }

  /** Those of the call that a permission request names. */
  readArguments({ messageID, callID }: Fields): Fields {
    const [call] = this.#query<{ input: string }>(CALL, String(messageID), String(callID)) ?? []
    return fields(call && JSON.parse(call.input))
  }

  /** What a session's own messages add up to. As on OpenCode, those of its children do not count. */
  #readUsage(id: string): Partial<Session> {
    const owner = toOwnerValues(id)
    const [usage] = this.#query<UsageRow>(USAGE, ...owner) ?? []
    if (!usage) return {}
    const { cost, read, write, ...tokens } = usage
    const totals = { cost, tokens: { ...tokens, cache: { read, write } } }
    const [prompt] = this.#query<{ agent: string; model: string }>(LAST_PROMPT, ...owner) ?? []
    if (!prompt) return totals
    const { modelID, providerID, variant = "default" } = fields(JSON.parse(prompt.model))
    return { ...totals, agent: prompt.agent, model: { id: modelID, providerID, variant } as Session["model"] }
  }

  /** Those of a session's latest completed call to a tool. */
  readLastArguments(id: string, tool: string): Fields | undefined {
    const [call] = this.#query<{ input: string }>(LAST_CALL, ...toOwnerValues(id), tool) ?? []
    return call && fields(JSON.parse(call.input))
  }

  #toChild(parentID: string, { actorID, description, created, updated, permission, ...row }: ActorRow): Session {
    const id = toChildID({ sessionID: parentID, actorID })
    return defined({
      ...row,
      ...this.findMissing({ id, directory: row.directory }),
      id,
      parentID,
      slug: `${row.slug}-${actorID}`,
      title: `${description} (@${row.agent} subagent)`,
      permission: [...(JSON.parse(permission ?? "null") ?? []), NO_SUBAGENTS],
      time: { created, updated },
    })
  }
}

/** What `OWN_MESSAGES` takes. */
function toOwnerValues(id: string): string[] {
  const actor = parseChildID(id)
  return actor ? [actor.sessionID, actor.actorID, actor.actorID] : [id, "main", id]
}
