import path from "node:path"
import { fields } from "../../util/plain.ts"
import { currentProject, inheritedScope, type Project } from "../project-cwd.ts"
import { wrap } from "../wrap.ts"
import { rewriteArguments, rewritePaths, withCwd } from "./rewrite.ts"

interface Shell {
  (...args: unknown[]): { cwd(folder: string): unknown; env(variables: object): unknown }
  Shell: { new (): Shell; prototype: object }
  ShellPromise: { prototype: object }
}

declare const Bun: { $: Shell }

/** A child starts in the one folder of the OpenCode 2.x service, so a plugin's `git commit` would go astray. */
export function patchCommands(env: object): void {
  // Every form of `node:child_process` ends in one of these two.
  for (const name of ["spawn", "spawnSync"]) {
    rewriteArguments(Bun, name, ([first, options]) =>
      Array.isArray(first) ? [first, toSpawnOptions(options)] : [toSpawnOptions(first)],
    )
  }
  rewriteArguments(Bun, "which", ([command, options]) => [
    command,
    /[\\/]/.test(`${command}`) ? withCwd(options) : options,
  ])
  patchShell(env)
}

/** `PWD` is on the prototype of `process.env`, so a copy of the environment has it put back, the host's copies too. */
function toSpawnOptions(given: unknown): unknown {
  const options = withCwd(given)
  const { cwd, env } = fields(options)
  const isPlugin = options !== given || inheritedScope()
  const PWD = isPlugin && typeof cwd === "string" ? path.resolve(cwd) : process.env.PWD
  const variables = fields(env ?? (isPlugin && process.env))
  return PWD && variables.PATH ? { ...fields(options), env: { PWD, ...variables } } : options
}

/** `Bun.$` has settings, such as `$.cwd()` and `$.nothrow()`, so on OpenCode 2.x each project gets a shell behind it. */
function patchShell(env: object): void {
  const { $ } = Bun
  for (const { prototype } of [$.Shell, $.ShellPromise]) rewriteArguments(prototype, "cwd", rewritePaths(0))

  // Bun's defaults are the folder and the environment of the process. A shell that has none of its own gets the project's.
  const OWN = { cwd: Symbol("has a folder of its own"), env: Symbol("has an environment of its own") }
  for (const [setting, mark] of Object.entries(OWN)) {
    wrap($.Shell.prototype, setting, {
      apply(original, shell, args) {
        shell[mark] = args[0] !== undefined && args[0] !== env
        return Reflect.apply(original, shell, args)
      },
    })
  }
  const Shell = new Proxy($.Shell, {
    construct: (original, args, target) =>
      new Proxy(Reflect.construct(original, args, target) as Shell, {
        apply(shell, _self, words) {
          const [command, project] = [shell(...words), currentProject()]
          if (project && !Reflect.get(shell, OWN.cwd)) command.cwd(project.cwd)
          if (project && !Reflect.get(shell, OWN.env)) command.env(env)
          return command
        },
      }),
  })

  const shells = new WeakMap<Project, Shell>()
  function currentShell(): Shell {
    const project = currentProject()
    if (project && !shells.has(project)) shells.set(project, new Shell())
    return (project && shells.get(project)) ?? $
  }
  const settings = ["cwd", "env", "nothrow", "throws"].map((name) => [
    name,
    { value: (...args: unknown[]) => Reflect.get(currentShell(), name).apply(currentShell(), args) },
  ])
  const members = { ...Object.getOwnPropertyDescriptors($), ...Object.fromEntries(settings), Shell: { value: Shell } }
  const front = Object.defineProperties((...words: unknown[]) => currentShell()(...words), members)
  Bun.$ = Object.setPrototypeOf(front, $.Shell.prototype)
}
