-- Each change set has its own target, and can be stacked on another.
UPDATE change_sets SET body = json_set(
    body, '$.target', (SELECT body ->> 'target' FROM repositories WHERE key = repository_id), '$.stacked_on', NULL
);
UPDATE change_sets SET body = json_set(
    body, '$.pull_target', CASE WHEN body ->> 'pull_request' IS NOT NULL THEN body ->> 'target' END
);
-- Whether the target was the destination's default branch was not stored. With one of these names, it is taken to be.
UPDATE observations SET body = json_set(
    body, '$.other_targets', json('{}'),
    '$.follows_default_branch',
    json(iif((SELECT body ->> 'target' FROM repositories WHERE key = observations.key) IN ('main', 'master'), 'true', 'false'))
);
UPDATE grants SET body = json_set(body, '$.scope.limits.targets', json('[]'))
WHERE body ->> '$.scope.kind' = 'standing';

UPDATE versions SET body = json_set(
    body,
    '$.target', (SELECT body ->> 'target' FROM change_sets WHERE key = versions.change_set_id)
);
UPDATE proposals SET body = json_set(
    body,
    '$.preview.target', (SELECT body ->> 'target' FROM repositories WHERE key = repository_id)
) WHERE kind = 'import';

-- A version's snapshot is what the next one is measured against, with the owner's amendments.
UPDATE versions SET body = json_remove(json_set(
    body,
    '$.origin.snapshot', coalesce(body ->> '$.origin.amended', body ->> '$.origin.snapshot'),
    '$.origin.target', body ->> 'target',
    '$.origin.agent', body ->> 'agent',
    '$.origin.checkout.earlier_edits', json('[]')
), '$.origin.amended', '$.origin.footing')
WHERE body ->> 'origin' IS NOT NULL;

CREATE TABLE poll_requests (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
