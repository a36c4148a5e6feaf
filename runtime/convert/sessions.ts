import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { type Fields, fields, json } from "../util/plain.ts"
import { toClassicRule, toV2Rule } from "./permissions.ts"

const SUBAGENT_SUFFIX = / \(@[^()]+ subagent\)$/

export function toV2Session(session: Classic.Session): V2.SessionInfo {
  const { id, parentID, projectID, agent, model, title, time, metadata, permission, directory } = session
  return {
    id,
    parentID,
    projectID,
    agent,
    model,
    title: parentID ? title.replace(SUBAGENT_SUFFIX, "") : title,
    time,
    metadata,
    cost: session.cost ?? 0,
    tokens: toTokens(session.tokens),
    permissions: permission?.map(toV2Rule),
    location: { directory },
  }
}

/** `version` is the host's, which 1.x stores with each session. */
export function toClassicSession(session: V2.SessionInfo, version: string): Classic.Session {
  const { id, parentID, projectID, agent, model, cost, tokens, metadata, permissions, revert } = session
  const { created, updated, archived, busy } = session.time
  const { ocp: mark, ...own } = metadata ?? {}
  const classic: Classic.Session = {
    id,
    slug: id,
    projectID,
    directory: session.location.directory,
    path: session.subpath ?? "",
    parentID,
    // From its first step on, a classic session has the sum of the changes that are reverted.
    summary: busy || session.outcome || revert ? summarize(revert?.files ?? []) : undefined,
    title: toTitle(session),
    version,
    agent,
    model,
    cost,
    tokens,
    metadata: metadata && (Object.keys(own).length || !mark ? own : undefined),
    time: { created, updated, archived },
    permission: permissions?.length ? permissions.map(toClassicRule) : undefined,
    revert: revert && {
      messageID: revert.messageID,
      partID: revert.partID,
      snapshot: revert.snapshot,
      diff: revert.snapshot && (revert.files ?? []).map(({ patch }) => patch).join(""),
    },
  }
  return json(classic) as Classic.Session
}

/** The metadata for a child session that a plugin has titled. A child inherits metadata, hence the parent's id. */
export function markOwnTitle(metadata: Fields | undefined, parentID: string | undefined): Fields | undefined {
  return parentID ? { ...metadata, ocp: { titledUnder: parentID } } : metadata
}

/** 1.x adds the agent to the title of a subagent's session, and plugins read it from there. */
function toTitle({ title, parentID, agent, metadata, time }: V2.SessionInfo): string {
  if (title === undefined) return `${parentID ? "Child" : "New"} session - ${new Date(time.created).toISOString()}`
  const isSubagent = parentID && agent && fields(metadata?.ocp).titledUnder !== parentID
  return isSubagent && !SUBAGENT_SUFFIX.test(title) ? `${title} (@${agent} subagent)` : title
}

function summarize(diffs: Classic.SnapshotFileDiff[]): Classic.Session["summary"] {
  const sum = (key: "additions" | "deletions"): number => diffs.reduce((total, diff) => total + diff[key], 0)
  return { additions: sum("additions"), deletions: sum("deletions"), files: diffs.length }
}

export function toTokens(tokens?: V2.Tokens): V2.Tokens {
  const { input = 0, output = 0, reasoning = 0, cache = { read: 0, write: 0 } } = tokens ?? {}
  return { input, output, reasoning, cache }
}
