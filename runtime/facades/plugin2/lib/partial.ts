import { OcpError } from "../../../../profiles/error.ts"

/** Names that the language, loggers and test runners read from any object. */
const PROBED = new Set(["then", "toJSON", "$$typeof", "__esModule", "asymmetricMatch"])

/** `members`, on which reading anything else throws an error that names it. */
export function partial<Members extends object>(name: string, members: Members): Members {
  return new Proxy(members, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target || PROBED.has(key)) return Reflect.get(target, key, receiver)
      throw missing(`${name}.${key}`)
    },
  })
}

/** An export that links, and throws when it is called. */
export function unavailable(name: string): () => never {
  return () => {
    throw missing(name)
  }
}

function missing(name: string): OcpError {
  const message = `${name} of @opencode/plugin needs OpenCode 2.x itself, and OCP's facade does not have it.`
  return new OcpError("OCP_FACADE_MISSING", message, "Run this plugin on OpenCode 2.x.")
}
