/** A failure that the user can act on. docs/errors.md lists the codes. */
export class OcpError extends Error {
  override readonly name = "OcpError"
  readonly code: `OCP_${string}`
  /** What to do next, as a sentence or a command. */
  readonly hint: string

  constructor(code: `OCP_${string}`, message: string, hint: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
    this.hint = hint
  }
}

export function getMessage(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error)
}
