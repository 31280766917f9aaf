-- Each record is the JSON of its type. Generated columns are the fields that queries search by.

CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    body TEXT NOT NULL,
    actor TEXT AS (body ->> 'actor'),
    repository_id TEXT AS (body ->> 'repository_id'),
    change_set_id TEXT AS (body ->> 'change_set_id')
) STRICT;
CREATE INDEX events_of_change_set ON events (change_set_id, seq);

CREATE TABLE accounts (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE hosts (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE observations (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE access (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE keyed_calls (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE listings (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE link_requests (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE switches (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE repositories (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    git_dir TEXT AS (body ->> 'git_dir') UNIQUE
) STRICT;

CREATE TABLE change_sets (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    repository_id TEXT AS (body ->> 'repository_id') REFERENCES repositories (key),
    checkout_id TEXT AS (body ->> 'checkout_id'),
    state TEXT AS (body ->> 'state'),
    proposal_id TEXT AS (body ->> 'proposal_id'),
    published_version INTEGER AS (body ->> 'published_version'),
    composed_seq INTEGER AS (body ->> 'composed_seq')
) STRICT;
CREATE INDEX change_sets_of_checkout ON change_sets (checkout_id, composed_seq);
CREATE INDEX change_sets_by_state ON change_sets (repository_id, state, published_version);
CREATE INDEX change_sets_by_age ON change_sets (composed_seq);

CREATE TABLE versions (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    change_set_id TEXT AS (body ->> 'change_set_id') REFERENCES change_sets (key)
) STRICT;

CREATE TABLE viewed (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    change_set_id TEXT AS (body ->> 'change_set_id')
) STRICT;
CREATE INDEX viewed_of_change_set ON viewed (change_set_id);

CREATE TABLE feedback (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    change_set_id TEXT AS (body ->> 'change_set_id') REFERENCES change_sets (key),
    delivery TEXT AS (body ->> 'delivery')
) STRICT;
CREATE INDEX feedback_of_change_set ON feedback (change_set_id);
CREATE INDEX feedback_by_delivery ON feedback (delivery);

CREATE TABLE proposals (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    repository_id TEXT AS (body ->> 'repository_id'),
    change_set_id TEXT AS (body ->> 'change_set_id') REFERENCES change_sets (key),
    agent TEXT AS (body ->> 'agent'),
    grant_id TEXT AS (body ->> '$.approved.grant'),
    state TEXT AS (body ->> 'state')
) STRICT;
CREATE INDEX proposals_of_change_set ON proposals (change_set_id);
CREATE INDEX proposals_by_state ON proposals (state);
CREATE INDEX proposals_by_agent ON proposals (repository_id, agent);
CREATE INDEX proposals_by_grant ON proposals (grant_id) WHERE grant_id IS NOT NULL;

CREATE TABLE check_runs (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    repository_id TEXT AS (body ->> 'repository_id'),
    state TEXT AS (body ->> 'state')
) STRICT;
CREATE INDEX check_runs_by_state ON check_runs (repository_id, state);

CREATE TABLE grants (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    repository_id TEXT AS (body ->> 'repository_id') REFERENCES repositories (key),
    revoked INTEGER AS (body ->> 'revoked')
) STRICT;
CREATE INDEX grants_of_repository ON grants (repository_id, revoked);

-- The files of each card that may still be pushed, so that a card finds those it overlaps without reading them.
CREATE TABLE waiting_paths (
    proposal_id TEXT NOT NULL,
    change_set_id TEXT NOT NULL,
    repository_id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (proposal_id, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX waiting_paths_by_path ON waiting_paths (repository_id, path, change_set_id);

CREATE TRIGGER paths_start_waiting AFTER INSERT ON proposals WHEN new.body ->> 'effect' LIKE '%publication' BEGIN
    INSERT INTO waiting_paths
    SELECT DISTINCT new.key, new.change_set_id, new.repository_id, file.value ->> name.value
    FROM versions, json_each(versions.body, '$.files') AS file, json_each('["path", "old_path"]') AS name
    WHERE versions.key = new.change_set_id || '/' || (new.body ->> 'version')
        AND file.value ->> name.value IS NOT NULL;
END;
CREATE TRIGGER paths_stop_waiting AFTER UPDATE ON proposals
WHEN new.state NOT IN ('pending', 'publishing', 'uncertain') BEGIN
    DELETE FROM waiting_paths WHERE proposal_id = new.key;
END;

CREATE TABLE followed (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE routings (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE runners (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE posts (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    thread TEXT AS (body ->> 'thread')
) STRICT;
CREATE INDEX posts_of_thread ON posts (thread);

CREATE TABLE runs (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    change_set_id TEXT AS (body ->> 'change_set_id') REFERENCES change_sets (key),
    task_id TEXT AS (body ->> 'task_id'),
    state TEXT AS (body ->> 'state')
) STRICT;
CREATE INDEX runs_of_change_set ON runs (change_set_id);
CREATE INDEX runs_of_task ON runs (task_id);
CREATE INDEX runs_by_state ON runs (state);

CREATE TABLE workspaces (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE task_requests (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    stage TEXT AS (body ->> 'stage')
) STRICT;
CREATE INDEX tasks_by_stage ON tasks (stage);
