import type { Check } from "../backend";

export const isCheckInProgress = ({ state }: Pick<Check, "state">) =>
  state === "queued" || state === "running";

export type CheckStatus = Pick<Check, "name" | "state" | "required">;

/** A required check that has ended without passing. */
export const failedRequiredCheck = (checks: CheckStatus[]) =>
  checks.find((check) => check.required && check.state !== "passed" && !isCheckInProgress(check));

/** Whether a required check is still to answer. */
export const hasPendingRequiredCheck = (checks: CheckStatus[]) =>
  checks.some((check) => check.required && isCheckInProgress(check));
