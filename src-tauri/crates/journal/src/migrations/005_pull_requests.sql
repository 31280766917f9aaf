-- A prefix becomes a template. A committer that the owner never set follows the clone's git configuration.
UPDATE repositories SET body = json_remove(json_set(
    body,
    '$.branch_template', (body ->> 'branch_prefix') || 'change-set-{id}',
    '$.git_config', json_object('identity', body -> '$.commits.committer', 'sign', json('false'), 'hooks', json('[]')),
    '$.commits.author', 'owner',
    '$.commits.committer', json(iif(
        EXISTS (SELECT 1 FROM events WHERE repository_id = key AND events.body ->> 'kind' = 'commit_style_set'),
        body -> '$.commits.committer', 'null'
    )),
    '$.commits.signed', json(iif(body ->> '$.commits.signed', 'true', 'null')),
    '$.pull_requests', json('{"reviewers": [], "labels": [], "draft": true}')
), '$.branch_prefix');

CREATE INDEX change_sets_by_branch ON change_sets (body ->> 'branch' COLLATE NOCASE);

-- An account can have several tokens.
CREATE TABLE credentials (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
INSERT INTO credentials SELECT key, json_object('url', body ->> 'url', 'login', body ->> 'login') FROM accounts;

-- The list of pull requests is read with routing off too.
CREATE TABLE watches (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
INSERT INTO watches SELECT key, json_remove(body, '$.since') FROM routings;
UPDATE routings SET body = json_remove(body, '$.read_at', '$.tried_at', '$.fetch_error');

UPDATE followed SET body = json_set(body, '$.posts_at', body ->> 'at', '$.setbacks', json('[]'));
CREATE INDEX followed_with_setbacks ON followed (key) WHERE body ->> 'setbacks' != '[]';
