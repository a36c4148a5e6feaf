import { locateDatabase } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { traceSwallowed } from "../report/trace.ts"

/** The rows that a statement gives. Undefined where the database cannot be read. */
export type Query = <Row>(sql: string, ...values: string[]) => Row[] | undefined

interface Database {
  query(sql: string): { all(...values: string[]): unknown[] }
}

interface Sqlite {
  Database: new (file: string | undefined, options: { readonly: true }) => Database
}

/**
 * Reads the running host's own database, which is opened at the first statement and never written. Events are translated
 * in the order in which they come, so what they lack has to be found without waiting for the HTTP API.
 */
export function createQuery(host: HostProfile): Query {
  let database: Database | undefined
  return <Row>(sql: string, ...values: string[]) => {
    try {
      const sqlite = process.getBuiltinModule("bun:sqlite") as Sqlite | undefined
      database ??= sqlite && new sqlite.Database(locateDatabase(host), { readonly: true })
      return database?.query(sql).all(...values) as Row[] | undefined
    } catch (error) {
      traceSwallowed("reading the host's database", error)
      return undefined
    }
  }
}
