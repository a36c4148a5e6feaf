// What a plugin's code takes from OpenCode by name. None of it is run, so a name that is built at run time is missed.

import type { Tie } from "../../runtime/process/ties/callers.ts"

const COMMENT_LINE = /^[ \t]*(\/\/|\/?\*).*/gm
/** A bundle runs to megabytes, so only this much before and after each mention of OpenCode is searched. */
const [BEFORE, AFTER] = [200, 60]

const FOLDERS = [
  /["'`/]\.opencode["'`/]|(\.config|\.cache|\.local\/(share|state)|_HOME\}?)\/opencode["'`/]/,
  /\b(join|resolve)\d*\)?\([^;]{1,160}?,\s*["'`]opencode["'`/]/,
  /\bopencode\/storage\b|\bOPENCODE_CONFIG_DIR\b/,
]
/** A singular is a common word, so it counts only as a part of a path. */
const MARKDOWN_FOLDER =
  /["'`/](skill|agent|command)s["'`/]|\/(skill|agent|command)["'`/]|\b(join|resolve)\d*\)?\([^;\n]{1,120}?["'`](skill|agent|command)["'`/]/
/** The folder itself, or the host's records in it. Plugins also keep their own data there. */
const STORAGE_FOLDER = /["'`/]storage(["'`]\s*[);\n]|(["'`],\s*["'`]|\/)(session|message|part|todo|project))/
const BINARY = [
  /(spawn|exec|which|run)\w{0,20}\)?\(\s*(\{\s*cmd:\s*)?\[?\s*["'`]opencode[ "'`]|\$`opencode[ `]/i,
  /\b(which|command -v) opencode\b|["'`]which["'`],\s*\[?["'`]opencode["'`]/,
  /["'`]opencode["'`],\s*\[?\s*["'`](--version|run|serve|export|models|session|stats|debug|db)["'`]/,
]
/** The program's name in a constant, or at the start of a command line. It counts only in code that starts programs. */
const NAMED_BINARY = [
  /(bin|binary|cli|cmd|command|exe|executable|program)\w{0,8}\s*[=:][^;\n=]{0,60}?["'`]opencode["'`]/i,
  /["'`]opencode (--version|run|serve|export|models|session|stats|debug|db)\b/,
]

/** The pieces of some scripts that mention OpenCode outside a comment line. */
export function listMentions(scripts: string[]): string[] {
  return scripts.flatMap((script) =>
    [...script.matchAll(/opencode/gi)].map(({ index }) => {
      const start = Math.max(0, index - BEFORE)
      // A piece that begins within a line must not look like a comment.
      return ((start ? ";" : "") + script.slice(start, index + AFTER)).replace(COMMENT_LINE, "")
    }),
  )
}

/** `readInstallers` gives the scripts of the package's commands, with which many plugins are set up. */
export function findTies(scripts: string[], readInstallers?: () => string[]): Tie[] {
  const mentions = listMentions(scripts)
  const mentioned = (signs: RegExp[]): boolean => mentions.some((piece) => signs.some((sign) => sign.test(piece)))
  const holds = (sign: RegExp): boolean => scripts.some((script) => sign.test(script))
  const folders = mentioned(FOLDERS)
  const database = mentioned([/\bopencode\.db\b/])
  const found: Record<Tie, boolean> = {
    folders,
    markdown:
      (folders && holds(MARKDOWN_FOLDER)) || (!!readInstallers && findTies(readInstallers()).includes("markdown")),
    binary: mentioned(BINARY) || (mentioned(NAMED_BINARY) && holds(/child_process|\bspawn(Sync)?\b|\$`/)),
    database,
    storage: folders && holds(STORAGE_FOLDER),
    "2.x-tables": database && holds(/\bsession_v2\b/),
  }
  return (Object.keys(found) as Tie[]).filter((tie) => found[tie])
}
