import type { HostProfile } from "../../profiles/types.ts"

export interface Change {
  host?: HostProfile
  action:
    | "installed"
    | "updated"
    | "adapted"
    | "listed"
    | "unlisted"
    | "removed"
    | "restored"
    | "added"
    | "left out"
    | "kept"
  subject: string
  /** The file or folder that changed. Empty for what was left out. */
  path: string
}

export interface Failure {
  host?: HostProfile
  subject: string
  error: unknown
}

/** How work on files is reported, and whether it is only to be reported. */
export interface Progress {
  dryRun: boolean
  /** Takes each thing that is done, or in a dry run would be. */
  changed(change: Change): void
  /** Takes a failure that stops the work on one plugin only. */
  failed(failure: Failure): void
}

/** Does the work on one plugin. If that throws, the failure is reported and the result is undefined. */
export function catchFailure<T>(job: Progress, about: Omit<Failure, "error">, work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    return void job.failed({ ...about, error })
  }
}
