/** The file extensions and whole file names of each language, separated by spaces. */
const FILE_PATTERNS = {
  c: "c h",
  cmake: "cmake cmakelists.txt",
  cpp: "cc cpp cxx hh hpp hxx",
  csharp: "cs",
  css: "css",
  dart: "dart",
  docker: "dockerfile containerfile",
  elixir: "ex exs",
  go: "go",
  graphql: "graphql gql",
  groovy: "groovy gradle",
  haskell: "hs",
  hcl: "hcl tf tfvars",
  html: "html htm vue svelte",
  ini: "ini cfg conf env properties editorconfig",
  java: "java",
  jsonc: "json jsonc json5 jsonl",
  kotlin: "kt kts",
  lua: "lua",
  make: "mk makefile",
  markdown: "md markdown mdx",
  nix: "nix",
  "objective-c": "m",
  perl: "pl pm",
  php: "php",
  powershell: "ps1",
  proto: "proto",
  python: "py pyi bzl",
  r: "r",
  ruby: "rb rake gemspec gemfile rakefile",
  rust: "rs",
  scala: "scala sbt",
  scss: "scss",
  shellscript: "sh bash zsh",
  sql: "sql",
  swift: "swift",
  toml: "toml cargo.lock poetry.lock uv.lock",
  tsx: "tsx jsx js mjs cjs",
  typescript: "ts mts cts",
  xml: "xml svg plist csproj xsd",
  yaml: "yaml yml",
  zig: "zig",
};

export type Language = keyof typeof FILE_PATTERNS;

const LANGUAGES = new Map(
  Object.entries(FILE_PATTERNS).flatMap(([language, names]) =>
    names.split(" ").map((name) => [name, language as Language]),
  ),
);

export function languageOf(path: string): Language | null {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const extension = name.slice(name.lastIndexOf(".") + 1);
  return LANGUAGES.get(name) ?? LANGUAGES.get(extension) ?? null;
}
