name: Set up
description: Installs Rust and Node, and restores their caches.

inputs:
  cache-key:
    description: Tells apart the caches of one job's variants.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
        cache: npm
        cache-dependency-path: "**/package-lock.json"
    - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      shell: bash
    - uses: Swatinem/rust-cache@v2
      with:
        key: ${{ inputs.cache-key }}
