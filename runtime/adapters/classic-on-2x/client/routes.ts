import type { Input } from "../../../plugin/routes/table.ts"
import type { AdapterContext } from "../context.ts"

export { createRefusal, type Input } from "../../../plugin/routes/table.ts"

/** What it returns is sent as JSON, `undefined` as 204, an async iterable as an event stream and a `Response` as it is. */
export type Handler = (adapter: AdapterContext, input: Input) => unknown

/** By the route on a classic server, as in `GET /session/{id}`. */
export type Routes = Record<string, Handler>
