// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: Its database has the name of 1.x's, but keeps sessions in `session_v2`, `session_message` and
// `session_part`. The tables `session`, `message`, `part` and `todo` are absent, or hold only what 1.x has left there.
// To see it without OCP: after a conversation, `select * from message` in opencode.db fails with "no such table".

import type { HostProfile } from "../../../../profiles/types.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Connection } from "../../../process/ties/data.ts"
import { CLASSIC_TOOLS, listRenamedTools } from "../../../tools/names.ts"
import { PRIORITY } from "../../../tools/todo-statuses.ts"

const SESSION_COLUMNS = `id project_id workspace_id parent_id slug directory path title version share_url
  summary_additions summary_deletions summary_files summary_diffs metadata cost tokens_input tokens_output
  tokens_reasoning tokens_cache_read tokens_cache_write revert permission agent model time_created time_updated
  time_compacting time_archived`.split(/\s+/)

const TIMES = ["time_created", "time_updated"]
const NO_TOKENS = `json('{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}}')`

/** A JSON object, from SQL for each member. A member that is null is left out. */
function object(members: Record<string, string>): string {
  const pairs = Object.entries(members).map(([key, value]) => `'${key}', ${value}`)
  return `json_patch('{}', json_object(${pairs.join(", ")}))`
}

/** The nearest message of some types, before or after the row `m`. */
function neighbour(value: string, types: string, side: "<" | ">"): string {
  return `(select ${value} from main.session_message n where n.session_id = m.session_id and n.type in (${types})
    and n.seq ${side} m.seq order by n.seq ${side === "<" ? "desc" : "asc"} limit 1)`
}

function selectMessages(): string {
  // 2.x stores no agent or model with a prompt, so it takes those of the step that answers it.
  const answer = (member: string): string => neighbour(`n.data ->> '$.${member}'`, "'assistant'", ">")
  const user = object({
    role: "'user'",
    time: object({ created: "m.time_created" }),
    agent: `coalesce(${answer("agent")}, s.agent)`,
    model: object({ providerID: answer("model.providerID"), modelID: answer("model.id") }),
  })
  const agent = "iif(m.type = 'compaction', 'compaction', m.data ->> 'agent')"
  const assistant = object({
    parentID: neighbour("n.id", "'user', 'synthetic'", "<"),
    role: "'assistant'",
    mode: agent,
    agent,
    summary: "json(iif(m.type = 'compaction', 'true', null))",
    path: object({ cwd: "s.directory", root: "(select worktree from main.project where id = s.project_id)" }),
    cost: "coalesce(m.data ->> 'cost', 0)",
    tokens: `json(coalesce(m.data -> 'tokens', ${NO_TOKENS}))`,
    modelID: "m.data ->> '$.model.id'",
    providerID: "m.data ->> '$.model.providerID'",
    time: object({ created: "m.time_created", completed: "m.data ->> '$.time.completed'" }),
    finish: "m.data ->> 'finish'",
    error: `json(iif(m.data -> 'error' is null, null,
      json_object('name', 'UnknownError', 'data', json_object('message', m.data ->> '$.error.message'))))`,
  })
  return `select m.id, m.session_id, m.time_created, m.time_updated,
      iif(m.type in ('user', 'synthetic'), ${user}, ${assistant})
    from main.session_message m join main.session_v2 s on s.id = m.session_id
    where m.type in ('user', 'synthetic', 'assistant', 'compaction')`
}

/** The data of a tool part, from the item `c.value` of a step's content. */
function showCall(host: HostProfile): string {
  const renamed = listRenamedTools(host).map(([classic, own]) => `when '${own}' then '${classic}'`)
  const tool = `case c.value ->> 'name' ${renamed.join(" ")} else c.value ->> 'name' end`
  const input = "c.value -> '$.state.input'"
  const rekeyed = Object.entries(host.toolArguments ?? {}).map(([name, keys]) => {
    const moves = Object.entries(keys).map(
      ([key, own]) => `'${key}', c.value -> '$.state.input.${own}', '${own}', null`,
    )
    return `when '${name}' then json_patch(${input}, json_object(${moves.join(", ")}))`
  })
  const status = "c.value ->> '$.state.status'"
  const state = object({
    status: `iif(${status} = 'streaming', 'pending', ${status})`,
    input: `json(iif(${status} = 'streaming', '{}', case ${tool} ${rekeyed.join(" ")} else ${input} end))`,
    output: `iif(${status} = 'completed', coalesce((select group_concat(value ->> 'text', char(10))
      from json_each(c.value, '$.state.content')), ''), null)`,
    error: "c.value ->> '$.state.error.message'",
    title: `iif(${status} = 'completed', coalesce(c.value ->> '$.state.metadata.title', ''), null)`,
    metadata: "json(coalesce(c.value -> '$.state.metadata', '{}'))",
    time: object({ start: "c.value ->> '$.time.ran'", end: "c.value ->> '$.time.completed'" }),
  })
  return object({ type: "'tool'", tool, callID: "c.value ->> 'id'", state })
}

function selectParts(host: HostProfile): string {
  // Readers sort a message's parts by id, so the position comes first in it.
  const select = (position: string, data: string, source: string): string =>
    `select printf('prt_%s_%05d', m.id, ${position}), m.id, m.session_id, m.time_created, m.time_updated, ${data}
      from main.session_message m ${source}`
  const said = object({ type: "c.value ->> 'type'", text: "c.value ->> 'text'" })
  const item = `iif(c.value ->> 'type' = 'tool', ${showCall(host)}, ${said})`
  const prompt = object({
    type: "'text'",
    text: "coalesce(m.data ->> 'text', m.data ->> 'summary', '')",
    synthetic: "json(iif(m.type = 'synthetic', 'true', null))",
  })
  const finish = object({
    type: "'step-finish'",
    reason: "m.data ->> 'finish'",
    cost: "coalesce(m.data ->> 'cost', 0)",
    tokens: `json(coalesce(m.data -> 'tokens', ${NO_TOKENS}))`,
  })
  // A step's content lies in `session_part` while the step runs, and in the message afterwards.
  const running = "(select message_id, ordinal, data as value from main.session_part) c on c.message_id = m.id"
  const isStep = "m.type = 'assistant'"
  return [
    select("0", prompt, "where m.type in ('user', 'synthetic', 'compaction')"),
    select("0", object({ type: "'step-start'" }), `where ${isStep}`),
    select("c.key + 1", item, `join json_each(m.data, '$.content') c where ${isStep}`),
    select("c.ordinal + 1", item, `join ${running} where not coalesce(json_array_length(m.data, '$.content'), 0)`),
    select("99999", finish, `where ${isStep} and m.data ->> 'finish' is not null`),
  ].join(" union all ")
}

/** A session's list is the one of its last `todowrite` call. */
function selectTodos(): string {
  return `select p.session_id, t.value ->> 'content', t.value ->> 'status', coalesce(t.value ->> 'priority', '${PRIORITY}'),
      t.key, p.time_created, p.time_updated
    from (select session_id, time_created, time_updated, data, max(id) from temp.part
      where data ->> 'tool' = '${CLASSIC_TOOLS.todoWrite}' and data ->> '$.state.status' = 'completed'
        and session_id in (select id from main.session_v2) group by session_id) p
    join json_each(p.data, '$.state.input.todos') t`
}

/**
 * Gives one connection the tables of 1.x. They are temporary views, so they are always up to date, cannot be written,
 * and leave the file as it is. Sessions that only 1.x knows stay in them.
 */
export function addClassicTables(connection: Connection, { host, report }: PluginContext): void {
  const listColumns = (table: string): string[] =>
    connection
      .prepare(`select name from pragma_table_info('${table}', 'main')`)
      .all()
      .map((row) => (row as { name: string }).name)
  const pick = (columns: string[], present: string[]): string =>
    columns.map((column) => (present.includes(column) ? column : "null")).join(", ")

  function addView(table: string, columns: string[], select: string, session = "session_id"): void {
    const old = listColumns(table)
    const left = `select ${pick(columns, old)} from main.${table} where ${session} not in (select id from main.session_v2)`
    const rows = old.length ? `${select} union all ${left}` : select
    connection.exec(`create temp view if not exists ${table} (${columns.join(", ")}) as ${rows}`)
  }

  try {
    const present = listColumns("session_v2")
    if (!present.length) return
    addView("session", SESSION_COLUMNS, `select ${pick(SESSION_COLUMNS, present)} from main.session_v2`, "id")
    addView("message", ["id", "session_id", ...TIMES, "data"], selectMessages())
    addView("part", ["id", "message_id", "session_id", ...TIMES, "data"], selectParts(host))
    addView("todo", ["session_id", "content", "status", "priority", "position", ...TIMES], selectTodos())
  } catch (error) {
    report.problem(
      "bridge-fault:database",
      "it reads the database, where OCP could not give it the tables of 1.x",
      error,
    )
  }
}
