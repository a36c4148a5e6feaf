import type { Fields } from "../util/plain.ts"

type Issue = { message: string; path?: readonly unknown[] }
type Outcome = { value?: unknown; issues?: readonly Issue[] }

/** standardschema.dev: what zod, Valibot and ArkType have in common. */
export interface Standard {
  validate(value: unknown): Outcome | Promise<Outcome>
  jsonSchema?: { input(options: { target: string }): Fields }
}
