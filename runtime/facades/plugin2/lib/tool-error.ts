/** `Tool.Error`. It is iterable because Effect code fails with `yield* new Tool.Error(...)`. */
export class ToolError extends Error {
  override readonly name = "Tool.Error"
  readonly _tag = "Tool.Error"

  constructor(fields: { message: string; error?: unknown; metadata?: Record<string, unknown> }) {
    super(fields.message)
    Object.assign(this, fields)
  }

  [Symbol.iterator](): never {
    throw this
  }
}
