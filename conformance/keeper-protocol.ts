/** What the runner asks of the keeper. A request and all that answers it share an `id`. */
export type Order =
  | { type: "listen"; port: number }
  | { type: "connect"; port: number }
  | { type: "resolveNames" }
  | { type: "spawn"; file: string; args: string[]; cwd: string; env: Record<string, string | undefined> }
  | { type: "write"; text: string }
  | { type: "closeInput" }
  | { type: "kill"; signal: NodeJS.Signals }

export type Notice =
  | { type: "done" }
  | { type: "error"; message: string }
  | { type: "output"; stream: "stdout" | "stderr"; text: string }
  | { type: "exit"; code: number | null; signal: NodeJS.Signals | null }
