-- An agent has further folders.
UPDATE runners SET body = json_set(body, '$.read', json('[]'), '$.write', json('[]'));

-- A client's settings are in its home in the sandbox, which the presets' options would override.
UPDATE runners SET body = json_set(body, '$.command', replace(
    body ->> 'command',
    ' --ignore-user-config --ignore-rules --sandbox "$COUNTERSIGN_SANDBOX" \
  --config features.apps=false --config features.plugins=false',
    ''
));
UPDATE runners SET body = json_set(body, '$.command', replace(
    body ->> 'command',
    ' --setting-sources '''' --permission-mode acceptEdits \
  --strict-mcp-config --mcp-config "$COUNTERSIGN_MCP_CONFIG" --allowedTools mcp__countersign \
  --settings ''{"disableAllHooks":true,"sandbox":{"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false}}''',
    ' --strict-mcp-config --mcp-config "$COUNTERSIGN_MCP_CONFIG"'
));

-- A change of a setting that affects safety is an event.
CREATE TABLE settings (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
