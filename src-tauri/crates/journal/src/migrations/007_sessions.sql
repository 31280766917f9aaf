CREATE TABLE sessions (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE session_links (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE INDEX session_links_by_session ON session_links (body ->> 'session');
