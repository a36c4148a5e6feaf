// The syntax of MiMo's shell style of tool calls: one command a line, with quotes, comments and here-documents.

const BLANK = /[^\S\n]+|\\\n|#.*/y
const HERE_DOCUMENT = /<<-?[ \t]*(["']?)(\w+)\1[ \t]*\r?\n(?:([\s\S]*?)\n)??[ \t]*\2[^\S\n]*(?=\n|$)/y
const WORD = /(?:"(?:\\[\s\S]|[^"\\])*"|'[^']*'|\\.|<(?!<)|[^\s"'\\<])+/y
const QUOTING = /"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|\\(.)/g

/** The words of each command. Undefined if a quote or a here-document is left open. */
export function parseCommands(script: string): string[][] | undefined {
  const commands: string[][] = []
  let words: string[] = []
  let at = 0
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at
    const match = pattern.exec(script)
    at += match?.[0].length ?? 0
    return match
  }
  while (at < script.length) {
    if (take(BLANK)) continue
    if (take(/\n/y)) {
      commands.push(words)
      words = []
      continue
    }
    const document = take(HERE_DOCUMENT)
    const word = document ? (document[3] ?? "") : take(WORD)?.[0].replace(QUOTING, unquote)
    if (word === undefined) return undefined
    words.push(word)
  }
  return [...commands, words].filter((command) => command.length)
}

function unquote(_all: string, double?: string, single?: string, escaped?: string): string {
  return double?.replace(/\\(["\\$])/g, "$1") ?? single ?? escaped ?? ""
}

export function printCommands(commands: string[][]): string {
  const quote = (word: string): string => `"${word.replace(/["\\$]/g, "\\$&")}"`
  return commands.map((words) => words.map(quote).join(" ")).join("\n")
}
