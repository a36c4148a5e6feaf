export interface PruneOptions {
  /** Whether to prune every request, and not only the history that is about to be summarised. */
  enabled: boolean
  keepTurns: number
  purgeAfterTurns: number
  protectedTools: string[]
  minSavingsTokens: number
  charsPerToken: number
}

export const DEFAULTS: PruneOptions = {
  enabled: false,
  keepTurns: 4,
  purgeAfterTurns: 2,
  protectedTools: ["subagent", "task", "skill"],
  minSavingsTokens: 200,
  charsPerToken: 4,
}

type Check = [expected: string, holds: (value: unknown) => boolean]

const COUNT: Check = ["a whole number, 0 or more", (value) => Number.isInteger(value) && (value as number) >= 0]
const CHECKS: Record<keyof PruneOptions, Check> = {
  enabled: ["true or false", (value) => typeof value === "boolean"],
  keepTurns: COUNT,
  purgeAfterTurns: COUNT,
  protectedTools: [
    "a list of tool names",
    (value) => Array.isArray(value) && value.every((v) => typeof v === "string"),
  ],
  minSavingsTokens: COUNT,
  charsPerToken: ["a number above 0", (value) => typeof value === "number" && value > 0],
}

/** Throws on a wrong option, since a mistyped `protectedTools` would otherwise prune what it was meant to keep. */
export function readOptions({ context_pruner: given = {} }: Readonly<Record<string, unknown>>): PruneOptions {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw new Error('The option context_pruner must be an object, such as { "enabled": true }.')
  }
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(CHECKS, name)) {
      throw new Error(`context_pruner.${name} is not an option. Use one of: ${Object.keys(CHECKS).join(", ")}.`)
    }
    const [expected, holds] = CHECKS[name as keyof PruneOptions]
    if (!holds(value)) throw new Error(`The option context_pruner.${name} must be ${expected}.`)
  }
  return { ...DEFAULTS, ...given }
}
