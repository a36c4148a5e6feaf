import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { promisify } from "node:util"
import { getMessage } from "../../../../profiles/error.ts"
import type { Context, Credential, MethodRegistration } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { createTaggedError } from "../shapes/errors.ts"
import { isOAuth } from "./credentials.ts"

type Domain = Pick<Context["integration"], "oauth" | "command">
type Status = Awaited<ReturnType<Domain["oauth"]["status"]>>["data"]
type Named = { integrationID: string; attemptID: string }

interface Attempt {
  integrationID: string
  status: Status
  cancelled: AbortController
  /** Takes what the user has pasted. */
  complete?(code: string): Promise<unknown>
}

interface Logins {
  listMethods(integrationID: string): MethodRegistration[]
  save(integrationID: string, credential: Credential): Promise<void>
}

const LIFETIME_MS = 600_000

/** The key that a login's command prints. */
export async function runLoginCommand([file = "", ...args]: readonly string[], signal?: AbortSignal): Promise<string> {
  const key = (await promisify(execFile)(file, args, { signal, timeout: LIFETIME_MS })).stdout.trim()
  if (!key) throw new Error(`${file} printed no key`)
  return key
}

/** The logins that the plugin drives itself, with the methods that it has registered. */
export function createAttempts({ located, refuse }: AdapterContext, { listMethods, save }: Logins): Domain {
  const attempts = new Recent<string, Attempt>(64)

  function findMethod(kind: string, integrationID: string, methodID: string): MethodRegistration {
    const found = listMethods(integrationID).find(
      ({ method }) => method.type === kind && "id" in method && method.id === methodID,
    )
    return found ?? refuse(`integration.${kind}.connect`, "only the plugin's own login methods can be started")
  }

  function begin(integrationID: string, expires = Date.now() + LIFETIME_MS) {
    const [attemptID, time] = [`con_${randomUUID().replaceAll("-", "")}`, { created: Date.now(), expires }]
    const attempt: Attempt = { integrationID, status: { status: "pending", time }, cancelled: new AbortController() }
    attempts.set(attemptID, attempt)
    async function finish(login: Promise<Credential>): Promise<void> {
      try {
        const credential = await login
        attempt.cancelled.signal.throwIfAborted()
        await save(integrationID, credential)
        attempt.status = { status: "complete", time }
      } catch (error) {
        attempt.status = { status: "failed", message: getMessage(error), time }
      }
    }
    return { attempt, finish, about: { attemptID, time } }
  }

  function find({ integrationID, attemptID }: Named): Attempt {
    const attempt = attempts.get(attemptID)
    if (attempt?.integrationID !== integrationID)
      throw createTaggedError("IntegrationAttemptNotFoundError", `There is no login ${attemptID}.`)
    const { status, time } = attempt.status
    if (status === "pending" && Date.now() > time.expires) attempt.status = { status: "expired", time }
    return attempt
  }

  const status = async (named: Named) => located(find(named).status)
  async function cancel({ attemptID }: Named): Promise<void> {
    attempts.get(attemptID)?.cancelled.abort()
    attempts.delete(attemptID)
  }

  return {
    oauth: {
      status,
      cancel,
      async connect({ integrationID, methodID, answer = {} }) {
        const registration = findMethod("oauth", integrationID, methodID)
        if (!isOAuth(registration)) throw new Error(`${methodID} is no OAuth method.`)
        const flow = await registration.authorize(answer)
        const { attempt, finish, about } = begin(integrationID, flow.expiresAt)
        if (flow.mode === "code") attempt.complete = (code) => finish(flow.callback(code))
        else {
          const finished = finish(flow.callback)
          attempt.complete = async (redirect) => void (redirect && (await flow.submit?.(redirect).then(() => finished)))
        }
        return located({ ...about, url: flow.url, instructions: flow.instructions, mode: flow.mode })
      },
      async complete({ code = "", ...named }) {
        const attempt = find(named)
        if (attempt.status.status === "pending") await attempt.complete?.(code)
        if (attempt.status.status === "failed") throw new Error(attempt.status.message)
      },
    },
    command: {
      status,
      cancel,
      async connect({ integrationID, methodID }) {
        const { method } = findMethod("command", integrationID, methodID)
        const { attempt, finish, about } = begin(integrationID)
        const printed = runLoginCommand("command" in method ? method.command : [], attempt.cancelled.signal)
        finish(printed.then((key) => ({ type: "key", key })))
        return located(about)
      },
    },
  }
}
