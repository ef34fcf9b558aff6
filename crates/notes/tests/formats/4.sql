CREATE TABLE states (
    id INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL UNIQUE,
    commit_id TEXT,
    is_modified INTEGER NOT NULL,
    imported INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
CREATE TABLE coverage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    state INTEGER NOT NULL REFERENCES states,
    line_hashes BLOB NOT NULL,
    run BLOB NOT NULL,
    missed BLOB NOT NULL,
    UNIQUE (path, state)
) STRICT;
CREATE TABLE test_reports (digest INTEGER PRIMARY KEY) STRICT;
CREATE TABLE test_outcomes (
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    state INTEGER NOT NULL REFERENCES states,
    reported_as TEXT NOT NULL,
    passes INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (path, name, state, reported_as)
) STRICT, WITHOUT ROWID;
INSERT INTO states VALUES (1, 5, '0123abcd', 0, 1798000000);
INSERT INTO coverage VALUES (1, 'a.py', 1, x'070000000800000009000001', x'0100000003000000', x'02000000');
INSERT INTO test_reports VALUES (12);
INSERT INTO test_outcomes VALUES ('test_a.py', 'A.test_b', 1, 'test_a.A test_b[1]', 2, 1);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    hash INTEGER NOT NULL,
    -- Orders the texts of one path by when their calls were last stored. Null for one that is only called.
    turn INTEGER,
    UNIQUE (path, hash)
) STRICT;
CREATE TABLE settled_calls (
    site INTEGER NOT NULL REFERENCES texts,
    line INTEGER NOT NULL,
    name TEXT NOT NULL,
    is_constructor INTEGER NOT NULL,
    tool TEXT NOT NULL,
    target INTEGER REFERENCES texts,
    target_line INTEGER,
    target_name TEXT NOT NULL,
    package TEXT,
    PRIMARY KEY (site, line, name, is_constructor)
) STRICT, WITHOUT ROWID;
CREATE INDEX settled_calls_by_target ON settled_calls (target, target_line, target_name);
CREATE TABLE settled_revision (id INTEGER PRIMARY KEY CHECK (id = 1), revision INTEGER NOT NULL) STRICT;
INSERT INTO texts VALUES (1, 'a.py', 7, 1), (2, 'b.py', -1, NULL);
INSERT INTO settled_calls VALUES (1, 3, 'save', 0, 'pyright', 2, 9, 'save', NULL);
INSERT INTO settled_calls VALUES (1, 4, 'get', 0, 'pyright', NULL, NULL, 'get', 'requests');
INSERT INTO settled_revision VALUES (1, 42);
CREATE TABLE figures (
    commit_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    method TEXT NOT NULL,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    committed INTEGER NOT NULL,
    PRIMARY KEY (commit_id, scope, method, name)
) STRICT, WITHOUT ROWID;
INSERT INTO figures VALUES ('0123abcd', '/src', 'one', 'lines', 120, 1798000000);
CREATE TABLE triage (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    rule TEXT NOT NULL,
    path TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    author TEXT NOT NULL,
    decided INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
INSERT INTO triage VALUES (1, '00ff', 'weak-hash', 'a.py', 'accepted', 'a checksum', 'test', 1798000000);
PRAGMA user_version = 4;
