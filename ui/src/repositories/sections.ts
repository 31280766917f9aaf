/** The sections of a repository's page, in order, with their names. */
export const SECTIONS = {
  general: "General",
  commits: "Commits",
  pull_requests: "Pull requests",
  checks: "Checks",
  policy: "Policy",
  access: "Access",
  grants: "Grants",
} as const;

export type Section = keyof typeof SECTIONS;
