/** An error as 2.x rejects with it. Plugins tell errors apart by `_tag`. */
export function createTaggedError(_tag: string, message: string, rest: object = {}): Error {
  return Object.assign(new Error(message), { _tag, ...rest })
}
