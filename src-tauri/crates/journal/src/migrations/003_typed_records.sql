-- A proposal has a kind, and only that kind's fields.
UPDATE proposals SET body = CASE body ->> 'effect'
    WHEN 'import' THEN json_set(body, '$.kind', 'import')
    WHEN 'reply' THEN json_set(body, '$.kind', 'reply', '$.text', body -> 'reply')
    WHEN 'delivery' THEN json_set(
        body,
        '$.kind', 'delivery',
        '$.task_id', body -> '$.consignment.task_id',
        '$.checkpoint', body -> '$.consignment.checkpoint',
        '$.review', body -> '$.consignment.review',
        '$.parts', body -> '$.consignment.parts'
    )
    WHEN 'native_publication' THEN json_set(body, '$.kind', 'publication', '$.to', 'clone')
    WHEN 'provider_publication' THEN json_set(body, '$.kind', 'publication', '$.to', 'remote')
END;
UPDATE proposals SET body = json_remove(body, '$.effect', '$.consignment');
UPDATE proposals SET body = json_remove(body, '$.preview') WHERE body ->> 'kind' != 'import';
UPDATE proposals SET body = json_remove(
    body, '$.target', '$.pull_request_text', '$.reply', '$.part_of', '$.broken_rules', '$.owners_findings'
) WHERE body ->> 'kind' != 'publication';

ALTER TABLE proposals ADD COLUMN kind TEXT AS (body ->> 'kind');
CREATE INDEX proposals_of_repository_by_state ON proposals (repository_id, state);

DROP TRIGGER paths_start_waiting;
CREATE TRIGGER paths_start_waiting AFTER INSERT ON proposals WHEN new.kind = 'publication' BEGIN
    INSERT INTO waiting_paths
    SELECT DISTINCT new.key, new.change_set_id, new.repository_id, file.value ->> name.value
    FROM versions, json_each(versions.body, '$.files') AS file, json_each('["path", "old_path"]') AS name
    WHERE versions.key = new.change_set_id || '/' || (new.body ->> 'version')
        AND file.value ->> name.value IS NOT NULL;
END;

-- A change set has one source.
UPDATE change_sets SET body = json_remove(CASE
    WHEN body ->> 'foreign' THEN json_set(json_remove(body, '$.checkout_id', '$.task_id'), '$.source', 'foreign')
    WHEN body ->> 'task_id' IS NOT NULL THEN json_set(json_remove(body, '$.checkout_id'), '$.source', 'task')
    WHEN checkout_id IS NOT NULL THEN json_set(json_remove(body, '$.task_id'), '$.source', 'checkout')
    ELSE json_set(json_remove(body, '$.checkout_id', '$.task_id'), '$.source', 'import')
END, '$.foreign');

-- Renamed fields.
DROP INDEX feedback_by_delivery;
ALTER TABLE feedback DROP COLUMN delivery;
UPDATE feedback SET body = json_remove(json_set(body, '$.state', body -> 'delivery'), '$.delivery');
ALTER TABLE feedback ADD COLUMN state TEXT AS (body ->> 'state');
CREATE INDEX feedback_by_state ON feedback (state);

UPDATE followed SET body = json_remove(
    json_set(body, '$.fetch_error', body -> 'unread', '$.changed_at', body -> 'stirred_at'),
    '$.unread', '$.stirred_at'
);
UPDATE routings SET body = json_remove(json_set(body, '$.fetch_error', body -> 'unread'), '$.unread');
UPDATE tasks SET body = json_set(body, '$.parts', json((
    SELECT json_group_array(json(CASE
        WHEN value ->> 'checkout' IS NULL THEN value
        ELSE json_remove(json_set(value, '$.checkout.conflicts', value -> '$.checkout.clashes'), '$.checkout.clashes')
    END) ORDER BY key)
    FROM json_each(tasks.body, '$.parts')
)));

-- Background jobs that fail or hang.
CREATE TABLE troubles (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
