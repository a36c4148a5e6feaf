import type { Content, RequestMessage, RequestPart, ResultPart } from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import type { HostCall } from "../calls/index.ts"

/** Where a classic part came from. It is found again by id, since plugins copy what they edit. */
export interface Source {
  id: string
  part: RequestPart
  /** For one of the texts that stand for `part` together: each one's id, and what the plugin was shown of it. */
  shown?: { id: string; text: string }[]
  /** For a tool part, which is a call and its result in one. */
  call?: {
    /** The name, arguments and result as the plugin was shown them. */
    tool: string
    input: Fields
    output?: string
    state: Fields
    /** What the state's title, output and metadata are made from. */
    host: HostCall
    messageID: string
    /** The addresses and types of the result's files. */
    files?: Content[]
    result?: ResultPart
    /** The message that holds the result, which is the call's own for a tool that the provider ran. */
    holder?: RequestMessage
  }
}
