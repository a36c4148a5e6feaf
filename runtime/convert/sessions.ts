import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { json } from "../util/plain.ts"
import { toClassicRule, toV2Rule } from "./permissions.ts"

export function toV2Session(session: Classic.Session): V2.SessionInfo {
  const { id, parentID, projectID, agent, model, title, time, metadata, permission, directory } = session
  return {
    id,
    parentID,
    projectID,
    agent,
    model,
    title,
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
  const classic: Classic.Session = {
    id,
    slug: id,
    projectID,
    directory: session.location.directory,
    path: session.subpath ?? "",
    parentID,
    // From its first step on, a classic session has the sum of the changes that are reverted.
    summary: busy || revert ? summarize(revert?.files ?? []) : undefined,
    title: session.title ?? `${parentID ? "Child" : "New"} session - ${new Date(created).toISOString()}`,
    version,
    agent,
    model,
    cost,
    tokens,
    metadata,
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

function summarize(diffs: Classic.SnapshotFileDiff[]): Classic.Session["summary"] {
  const sum = (key: "additions" | "deletions"): number => diffs.reduce((total, diff) => total + diff[key], 0)
  return { additions: sum("additions"), deletions: sum("deletions"), files: diffs.length }
}

export function toTokens(tokens?: V2.Tokens): V2.Tokens {
  const { input = 0, output = 0, reasoning = 0, cache = { read: 0, write: 0 } } = tokens ?? {}
  return { input, output, reasoning, cache }
}
