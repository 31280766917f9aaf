import type { Check } from "../backend";

export const isCheckInProgress = ({ state }: Pick<Check, "state">) =>
  state === "queued" || state === "running";

export type CheckStatus = Pick<Check, "name" | "state" | "required"> & Partial<Pick<Check, "waiver">>;

/** Finds the first required check that has ended without passing, and is not waived. */
export const failedRequiredCheck = <T extends CheckStatus>(checks: T[]) =>
  checks.find(
    (check) => check.required && check.state !== "passed" && !isCheckInProgress(check) && !check.waiver,
  );

/** Whether any required check is still queued or running. */
export const hasPendingRequiredCheck = (checks: CheckStatus[]) =>
  checks.some((check) => check.required && isCheckInProgress(check));
