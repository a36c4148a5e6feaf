import { CATALOG } from "../catalog.ts"
import type { Routes } from "../routes.ts"

/** Every route that is not about sessions. */
export const OTHER_ROUTES: Routes = { ...CATALOG }
