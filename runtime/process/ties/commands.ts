import { type Fields, fields } from "../../util/plain.ts"
import { rewriteArguments } from "../per-project/rewrite.ts"

declare const Bun: object

/** Gives the command to run, and may set members of `changes` to replace those of the options. */
type RewriteCommand = (command: string[], options: Fields, changes: Fields) => string[]

/** Every form of `node:child_process` ends in one of these two functions. */
export function rewriteCommands(rewrite: RewriteCommand): void {
  for (const name of ["spawn", "spawnSync"]) {
    rewriteArguments(Bun, name, (args) => {
      const isListed = Array.isArray(args[0])
      const options = fields(args[isListed ? 1 : 0])
      const given = isListed ? args[0] : options.cmd
      if (!Array.isArray(given)) return args
      const changes: Fields = {}
      const cmd = rewrite(given, options, changes)
      if (!Object.keys(changes).length && cmd.every((word, at) => word === given[at])) return args
      return isListed ? [cmd, { ...options, ...changes }] : [{ ...options, ...changes, cmd }]
    })
  }
}
