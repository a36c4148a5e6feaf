import type { Assets } from "../package/assets.ts"
import type { ProjectFiles } from "./folder.ts"

/** What `npm run build` makes for projects. */
export interface Built {
  /** The assets that the hooks carry: those of the hosts, with type declarations, and without the host plugin. */
  assets: Assets
  /** The text of one hook, by its file name in `dist/hooks/`. */
  hook(file: string): string
}

/** How one package manager is hooked. */
export interface ManagerSetup {
  files(built: Built): ProjectFiles
  /** The changes to the user's own files. */
  edits(root: string): Edit[]
  /** What the user should know once the hook is in. */
  advice(root: string): string[]
}

/** Both halves take "" for a file that does not exist, and change nothing the second time. */
export interface Edit {
  /** Relative to the project. */
  file: string
  add(text: string, built: Built): string
  remove(text: string, wasEmpty: (part: string) => boolean): string
  /** The parts that `add` fills and that are there already, but empty. `remove` leaves those standing. */
  emptyParts?(text: string): string[]
}

/** For a lockfile, which the manager fills with OCP's paths, and which is of no use while it names what is gone. */
export function onUndo(file: string, remove: (text: string) => string): Edit {
  return { file, add: (text) => text, remove }
}
