import { getMessage } from "../../../../profiles/error.ts"
import { importFromHost } from "../../../opencode2/workarounds/services.ts"
import { swallow } from "../../../report/trace.ts"

/** How Effect's HTTP server asks an error for its own response. */
const RESPONDABLE = "~effect/http/HttpServerRespondable"

/**
 * Throws a login's failure so that the user reads its message. The host takes whatever a plugin's login throws for a
 * fault of its own, and answers with an empty 500.
 */
export async function failLogin(cause: unknown): Promise<never> {
  const error = new Error(getMessage(cause), { cause })
  const body = { _tag: "InvalidRequestError", message: error.message, kind: "integration_authorization" }
  const responses = await importFromHost<{ json(body: object, options: object): unknown }>(
    "effect/http/HttpServerResponse",
  ).catch(swallow("importing the host's HTTP responses"))
  throw responses ? Object.assign(error, { [RESPONDABLE]: () => responses.json(body, { status: 400 }) }) : error
}
